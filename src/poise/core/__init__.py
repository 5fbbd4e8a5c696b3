"""What every package stands on: models, parameters, errors, files and compiling."""
