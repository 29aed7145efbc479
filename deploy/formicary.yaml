# The settings of the servers in compose.yaml. Add agents that the containers can reach.
agents:
  # - id: analyst
  #   a2a: http://analyst:8000

cluster:
  etcd:
    endpoints: [http://etcd-1:2379, http://etcd-2:2379, http://etcd-3:2379]
    # The members discard their history themselves.
    compact: false
  postgres:
    url: postgres://formicary@postgres/formicary
    passwordEnv: POSTGRES_PASSWORD
