"""What opens a citation: signed links, and the clips behind them."""
