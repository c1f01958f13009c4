"""What all the rest use: errors, notices, files, geometry, messages, parameters, time and parts."""
