spring:
  kafka:
    consumer:
      group-id: orders
      auto-offset-reset: earliest
      max-poll-records: 500
      properties:
        max.poll.interval.ms: 30000
