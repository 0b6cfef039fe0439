"""From a profile to a batch that has run: sign-in, sessions, transactions and retries."""
