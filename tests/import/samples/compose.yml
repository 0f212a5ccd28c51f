x-logging: &logging
  LOG_LEVEL: info

services:
  broker:
    image: apache/kafka:3.9.0
    environment:
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
  console:
    image: ghcr.io/kafbat/kafka-ui:latest
    environment:
      KAFKA_CLUSTERS_0_BOOTSTRAPSERVERS: broker:9092
  db:
    image: postgres:16
    environment:
      POSTGRES_PASSWORD: correct-horse
  invoices:
    build: ./invoices
    depends_on: [broker, db]
    restart: unless-stopped
    stop_grace_period: 1m30s
    deploy:
      replicas: 3
    environment:
      <<: *logging
      SPRING_KAFKA_BOOTSTRAP_SERVERS: broker:9092
      SPRING_KAFKA_CONSUMER_GROUP_ID: invoices
      SPRING_KAFKA_CONSUMER_MAX_POLL_RECORDS: ${POLL_RECORDS:-200}
