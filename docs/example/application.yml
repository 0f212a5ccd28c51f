spring:
  kafka:
    consumer:
      group-id: billing
      auto-offset-reset: earliest
      max-poll-records: 500
      session-timeout-ms: 10000
      properties:
        max.poll.interval.ms: 30000
        group.instance.id: ${HOSTNAME}
    listener:
      concurrency: 2
