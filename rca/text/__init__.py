"""One parser of log lines, and one tokenizer."""
