import unittest

import auth


class TokenTest(unittest.TestCase):
    def test_token_expiration(self):
        token = auth.issue("user", now=0)
        self.assertEqual(auth.status(token, now=29 * 60), 200)

    def test_old_token_is_refused(self):
        token = auth.issue("user", now=0)
        self.assertEqual(auth.status(token, now=31 * 60), 401)
