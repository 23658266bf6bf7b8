# Bookstore as it would run in production. Set POSTGRES_PASSWORD and HOLDLINE_JWT_SECRET first, here or in .env.

x-holdline: &holdline
  build: .
  restart: unless-stopped
  # Longer than any tool's timeout, so that a running write finishes.
  stop_grace_period: 1m
  depends_on:
    temporal: { condition: service_healthy }

x-settings: &settings
  TEMPORAL_ADDRESS: temporal:7233
  HOLDLINE_DATABASE_URL: postgres://holdline@postgres/holdline
  PGPASSWORD: &password ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD}
  HOLDLINE_PAYLOAD_KEYS: ${HOLDLINE_PAYLOAD_KEYS:-}

services:
  postgres:
    image: postgres:17.6
    restart: unless-stopped
    environment:
      POSTGRES_USER: holdline
      POSTGRES_PASSWORD: *password
    volumes: ['postgres:/var/lib/postgresql/data']
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username holdline
      interval: 2s
      retries: 30

  temporal:
    image: temporalio/auto-setup:1.29.1
    restart: unless-stopped
    environment:
      DB: postgres12
      DB_PORT: 5432
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: holdline
      POSTGRES_PWD: *password
    ports: ['127.0.0.1:7233:7233']
    depends_on:
      postgres: { condition: service_healthy }
    healthcheck:
      test: temporal operator namespace describe --address temporal:7233 --namespace default
      interval: 2s
      retries: 60

  temporal-ui:
    image: temporalio/ui:2.49.1
    restart: unless-stopped
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    ports: ['127.0.0.1:8233:8080']
    depends_on:
      temporal: { condition: service_healthy }
    healthcheck:
      test: wget --quiet --spider http://127.0.0.1:8080
      interval: 10s

  worker:
    <<: *holdline
    command: worker dist/examples/bookstore/agent.js --metrics-port 9464 --metrics-host 0.0.0.0
    environment:
      <<: *settings
      ANTHROPIC_API_KEY: ${ANTHROPIC_API_KEY:-}
    volumes: ['bookstore:/app/.holdline']
    healthcheck:
      test: node -e "fetch('http://127.0.0.1:9464/metrics').then((r) => process.exit(Number(!r.ok)))"
      interval: 10s

  http:
    <<: *holdline
    command: serve --host 0.0.0.0 --port 3000 --origin http://127.0.0.1:8233 --temporal-ui http://127.0.0.1:8233/namespaces/default
    environment:
      <<: *settings
      HOLDLINE_JWT_SECRET: ${HOLDLINE_JWT_SECRET:?Set HOLDLINE_JWT_SECRET}
    ports: ['127.0.0.1:3000:3000']
    healthcheck:
      test: node -e "fetch('http://127.0.0.1:3000/ready').then((r) => process.exit(Number(!r.ok)))"
      interval: 10s

volumes:
  postgres:
  bookstore:
