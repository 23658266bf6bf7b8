# Temporal with its UI, and a worker that runs Bookstore.
services:
  temporal:
    image: temporalio/temporal:1.7.0
    command: server start-dev --ip 0.0.0.0 --db-filename /home/temporal/temporal.db
    ports: ['127.0.0.1:7233:7233', '127.0.0.1:8233:8233']
    volumes: ['temporal:/home/temporal']
    healthcheck:
      test: temporal operator cluster health
      interval: 2s
      retries: 30

  worker:
    image: node:20.20-bookworm
    working_dir: /app
    command: sh -c 'npm ci && exec node dist/cli/main.js worker dist/examples/bookstore/agent.js'
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      ANTHROPIC_API_KEY:
    volumes: ['.:/app', '/app/node_modules']
    depends_on:
      temporal: { condition: service_healthy }

volumes:
  temporal:
