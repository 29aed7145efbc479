# Three servers, three etcd members and PostgreSQL on one host, without TLS. In this folder:
#   echo "POSTGRES_PASSWORD=$(openssl rand -hex 16)" > .env
#   docker compose up --build --detach --wait
#   docker compose exec server-1 formicary token create you --role operator
# This file and the Dockerfile have not been run under Docker. The cluster's tests run on Node 20, etcd 3.6 and PostgreSQL 15.
name: formicary

x-etcd: &etcd
  image: gcr.io/etcd-development/etcd:v3.6.17
  restart: unless-stopped
  healthcheck:
    test: [CMD, etcdctl, endpoint, health]
    interval: 5s

x-etcd-environment: &etcd-environment
  ETCD_DATA_DIR: /data
  ETCD_LISTEN_CLIENT_URLS: http://0.0.0.0:2379
  ETCD_LISTEN_PEER_URLS: http://0.0.0.0:2380
  ETCD_INITIAL_CLUSTER: etcd-1=http://etcd-1:2380,etcd-2=http://etcd-2:2380,etcd-3=http://etcd-3:2380
  ETCD_SNAPSHOT_COUNT: "1000"
  ETCD_AUTO_COMPACTION_RETENTION: 1m

x-server: &server
  build: { context: .., dockerfile: deploy/Dockerfile }
  init: true
  restart: unless-stopped
  # Longer than server.drainSeconds.
  stop_grace_period: 30s
  environment:
    POSTGRES_PASSWORD: &password ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in deploy/.env}
  volumes:
    - ./formicary.yaml:/project/formicary.yaml:ro
    # The first server to start makes the signing key here.
    - key:/data
  depends_on:
    etcd-1: &healthy { condition: service_healthy }
    etcd-2: *healthy
    etcd-3: *healthy
    postgres: *healthy

services:
  server-1:
    <<: *server
    ports: ["127.0.0.1:7421:7420"]
  server-2:
    <<: *server
    ports: ["127.0.0.1:7422:7420"]
  server-3:
    <<: *server
    ports: ["127.0.0.1:7423:7420"]

  etcd-1:
    <<: *etcd
    volumes: ["etcd-1:/data"]
    environment:
      <<: *etcd-environment
      ETCD_NAME: etcd-1
      ETCD_ADVERTISE_CLIENT_URLS: http://etcd-1:2379
      ETCD_INITIAL_ADVERTISE_PEER_URLS: http://etcd-1:2380

  etcd-2:
    <<: *etcd
    volumes: ["etcd-2:/data"]
    environment:
      <<: *etcd-environment
      ETCD_NAME: etcd-2
      ETCD_ADVERTISE_CLIENT_URLS: http://etcd-2:2379
      ETCD_INITIAL_ADVERTISE_PEER_URLS: http://etcd-2:2380

  etcd-3:
    <<: *etcd
    volumes: ["etcd-3:/data"]
    environment:
      <<: *etcd-environment
      ETCD_NAME: etcd-3
      ETCD_ADVERTISE_CLIENT_URLS: http://etcd-3:2379
      ETCD_INITIAL_ADVERTISE_PEER_URLS: http://etcd-3:2380

  postgres:
    image: postgres:15
    restart: unless-stopped
    volumes: ["postgres:/var/lib/postgresql/data"]
    environment:
      POSTGRES_USER: formicary
      POSTGRES_PASSWORD: *password
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, formicary]
      interval: 5s

volumes:
  key:
  etcd-1:
  etcd-2:
  etcd-3:
  postgres:
