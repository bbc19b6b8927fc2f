"""The chain that turns a query into its expansion, and the rewriters in it."""
