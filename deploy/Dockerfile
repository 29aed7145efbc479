# From the repository's root: docker build -f deploy/Dockerfile -t formicary .
FROM node:24-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
# The cluster's clients are optional peers, so they are named to outlast the pruning.
RUN npm run build && npm pkg delete peerDependencies \
  && npm install --save-prod --omit=dev --ignore-scripts etcd3 pg && npm prune --omit=dev --ignore-scripts

FROM node:24-bookworm-slim
COPY --from=build /app/package.json /app/
COPY --from=build /app/node_modules /app/node_modules
COPY --from=build /app/dist /app/dist
RUN ln -s /app/dist/bin.js /usr/local/bin/formicary && install -d -o node -g node -m 700 /data

# Mount the settings at /project/formicary.yaml, and a volume at /data.
USER node
WORKDIR /project
ENV NODE_ENV=production FORMICARY_DIR=/data
EXPOSE 7420
HEALTHCHECK --interval=10s --start-period=30s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:7420/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["formicary"]
CMD ["serve", "--host", "0.0.0.0"]
