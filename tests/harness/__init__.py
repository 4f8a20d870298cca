"""What the tests share; docs/testing.md is its manual."""
