"""The server: alerts in, analyses out."""
