"""Makes incidents on real Kafka whose cause is known, and scores `rebalsim diagnose` on their logs."""
