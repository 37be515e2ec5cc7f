"""The polite page downloader."""
