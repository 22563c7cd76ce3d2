"""Laws of expectation: they hold on average."""
