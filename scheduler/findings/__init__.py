"""Follow each finding from when it is first seen until it is resolved."""
