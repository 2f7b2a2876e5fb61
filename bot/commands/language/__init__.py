"""Read what people type. These modules take text and return typed values."""
