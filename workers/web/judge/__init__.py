"""The judge: a language model behind an OpenAI-compatible endpoint, and what it is asked."""
