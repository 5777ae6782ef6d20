"""Links turn a robot's wire format into samples, and commands into its wire format."""
