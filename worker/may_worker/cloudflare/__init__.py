"""The platform on Cloudflare."""
