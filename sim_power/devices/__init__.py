"""What draws on a bus or feeds it, with its meter, and the gate."""
