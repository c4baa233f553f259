-- name: fresh_tokens
SELECT claims, token FROM push_tokens WHERE signed_at BETWEEN :since AND :now;

-- name: keep_token
INSERT OR REPLACE INTO push_tokens (claims, token, signed_at) VALUES (:claims, :token, :now);
