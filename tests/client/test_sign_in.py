import pytest

from linkdb.client.sign_in import is_sign_in

SIGN_IN = """
/login /en/Sign-In/ /wp-login.php /login?next=/ /users/sign_in /login/index.php /sso /auth/sso/ /docs/login
/docs/sso/?next=/docs/a /wiki/Special:UserLogin /index.php?title=Special%3AUserLogin&returnto=A
/doku.php?id=a&do=login /ucp.php?mode=login /realms/a/protocol/openid-connect/auth?client_id=b
/idp?SAMLRequest=abc /login.action;jsessionid=1 /index.php?route=account/login
"""
OTHERS = """
/ /blogin /login/help /?to=/login /docs/sso/ /en/docs/admin/sso /docs/cli/login /features/sso
/search?q=login /doku.php?id=login /?action=login_history /security/sso/ /en/latest/admin/sso.html
"""


@pytest.mark.parametrize("path", SIGN_IN.split())
def test_sign_in_pages(path):
    assert is_sign_in("https://site.test" + path)


@pytest.mark.parametrize("path", OTHERS.split())
def test_other_pages(path):
    assert not is_sign_in("https://login.test" + path)
