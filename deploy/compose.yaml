# docker compose -f deploy/compose.yaml up --build, then http://localhost:8080
name: quatro

x-quatro: &quatro
  build: { context: .., dockerfile: deploy/Dockerfile }
  restart: unless-stopped
  init: true
  read_only: true
  tmpfs: [/tmp]
  environment:
    QUATRO_REDIS_URL: redis://redis:6379
    # Only nginx can reach the API servers, and it replaces X-Forwarded-For.
    QUATRO_TRUSTED_PROXIES: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
  depends_on:
    redis: { condition: service_healthy }
  ulimits:
    nofile: 65536

services:
  nginx:
    image: nginxinc/nginx-unprivileged:stable
    restart: unless-stopped
    ports: ["8080:8080"]
    volumes: ["./nginx.conf:/etc/nginx/nginx.conf:ro"]
    depends_on:
      api1: { condition: service_healthy }
      api2: { condition: service_healthy }
    ulimits:
      nofile: 65536

  api1: *quatro
  api2: *quatro

  worker:
    <<: *quatro
    command: [quatro, worker]
    healthcheck: { disable: true }

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, /etc/redis.conf]
    volumes: ["./redis.conf:/etc/redis.conf:ro", "games:/data"]
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 2s
      retries: 60

volumes:
  games:
