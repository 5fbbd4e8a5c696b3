"""The last step: inferring what a table or an array holds."""
