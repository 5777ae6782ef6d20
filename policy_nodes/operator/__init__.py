"""What an operator looks at and steers with: the terminal's panel and the web console."""
