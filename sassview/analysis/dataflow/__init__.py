"""Where values come from and go to, and the expressions that they make."""
