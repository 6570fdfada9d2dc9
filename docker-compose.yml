# Parley in containers. docs/deployment.md says how to use this file, and what of it has been run.

name: parley

x-servers: &servers
  PARLEY_BROKER_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0
  PARLEY_MONGO_URL: mongodb://parley:${MONGO_PASSWORD:?set it in .env}@mongo:27017/parley?authSource=admin

x-logging: &logging
  driver: json-file
  options: {max-size: 20m, max-file: "2"}

x-parley: &parley
  build: .
  logging: *logging
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    redis: {condition: service_healthy}
    mongo: {condition: service_healthy}

x-worker: &worker
  <<: *parley
  environment: *servers
  healthcheck:
    test: [CMD, parley, worker, --check]
    interval: 30s
    timeout: 20s
    start_period: 60s

services:
  redis:
    image: redis:7.2
    user: redis
    logging: *logging
    restart: unless-stopped
    command: [redis-server, --requirepass, "${REDIS_PASSWORD}", --save, "", --appendonly, "no"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s

  mongo:
    image: mongo:7.0
    user: mongodb
    logging: *logging
    ulimits: {nofile: 64000}
    restart: unless-stopped
    command: [mongod, --auth, --quiet, --noscripting, --wiredTigerCacheSizeGB, "${MONGO_CACHE_GB:-1}"]
    environment:
      MONGO_INITDB_ROOT_USERNAME: parley
      MONGO_INITDB_ROOT_PASSWORD: ${MONGO_PASSWORD}
    volumes: ["mongo:/data/db"]
    healthcheck:
      # By its name, since the server that makes the first account answers on loopback alone.
      test: [CMD, mongosh, --quiet, --host, mongo, --eval, "db.runCommand({ping: 1})"]
      interval: 10s
      start_period: 60s

  # The pages, the API and the reconciler.
  dashboard:
    <<: *parley
    command: [parley, up, --host, 0.0.0.0, --port, "8420", --queues, none]
    environment:
      <<: *servers
      PARLEY_ADMIN_TOKEN: ${PARLEY_ADMIN_TOKEN:-}
      PARLEY_PUBLIC_URL: ${PARLEY_PUBLIC_URL:-}
      PARLEY_BEHIND_PROXY: ${PARLEY_BEHIND_PROXY:-}
      PARLEY_DASHBOARD_PROCESSES: ${PARLEY_DASHBOARD_PROCESSES:-}
    ports: ["127.0.0.1:8420:8420"]
    volumes: ["dashboard:/home/parley"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8420/healthz')"]
      interval: 15s
      start_period: 60s

  humans:
    <<: *worker
    command: [parley, worker, --queues, humans]

  # When the cores are busy, these yield to the pages and servers, which have 1024 shares, as under `parley up`.
  asks:
    <<: *worker
    command: [parley, worker, --queues, asks]
    cpu_shares: 110

  learners:
    <<: *worker
    command: [parley, worker, --queues, "learners,training"]
    cpu_shares: 335
    environment:
      <<: *servers
      PARLEY_LLM_KEY: ${PARLEY_LLM_KEY:-}

  hosting:
    <<: *worker
    command: [parley, worker, --queues, "tournaments,practice"]

  pairings:
    <<: *worker
    command: [parley, worker, --queues, pairings]
    cpu_shares: 110

volumes:
  redis:
  mongo:
  dashboard:
