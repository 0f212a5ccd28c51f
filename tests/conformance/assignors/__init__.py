"""rebalsim's assignors against Kafka's own classes."""
