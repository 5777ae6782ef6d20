SeActuatorCommand[] commands
