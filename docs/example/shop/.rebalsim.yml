services:
  orders:
    set: { rate: 20, processing: 80ms, partitions: 12 }
accept:
  - finding: long-session
    service: mailer
    reason: Mail may be a few minutes late, and the pods pause for long.
