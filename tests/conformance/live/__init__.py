"""Plays scenarios on real Kafka. docs/validation.md describes the method."""
