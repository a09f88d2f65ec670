"""Receives OpenTelemetry's spans and log records over HTTP, and keeps them as a folder of logs."""
