"""The browser lab (extra `lab`): thin views of the board, live simulations and the analysis."""
