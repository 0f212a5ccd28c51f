app:
  version: @project.version@
spring:
  datasource:
    url: jdbc:postgresql://db.secret.example/billing
    password: SECRET-4711
  kafka:
    bootstrap-servers: ${BROKERS:broker-1.secret.example:9092}
    consumer:
      group-id: billing
      max-poll-records: ${POLL_RECORDS:100}
      heartbeat-interval: 2s
      session-timeout-ms: 6000
      properties:
        max.poll:
          interval.ms: 120000
        "[group.instance.id]": billing-${POD_NAME}
    listener:
      concurrency: 2
---
spring:
  config:
    activate:
      on-profile: prod
  kafka:
    listener:
      ack-mode: record
