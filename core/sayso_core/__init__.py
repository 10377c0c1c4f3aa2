"""What the gateway and the services share."""
