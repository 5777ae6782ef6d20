"""Reference motions: from keyframes or a CSV file to the tables that a policy file holds."""
