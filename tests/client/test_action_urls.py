import pytest

from linkdb.client.actions import is_action
from linkdb.tokens import hide

SITE = "https://site.test"
HEX = "7c1f0e55aa93b2d47c1f0e55aa93b2d4"

ACTIONS = f"""
/index.php?title=A&action=rollback&from=B&token={HEX}%2B%5C /index.php?title=A&action=watch
/index.php?title=A&action=purge /index.php?title=Special:UserLogout /wiki/Special:UserLogout
/doku.php?id=a&do=revert&rev=1 /doku.php?id=a&do=edit /doku.php?id=a&do=anything&sectok={HEX}
/wp-admin/comment.php?action=deletecomment&c=3 /wp-admin/plugins.php?plugin=a&_wpnonce=5d21ab90fe
/wp-admin/post-new.php /wp-admin/post.php?post=1&action=edit /shop/?add-to-cart=7
/admin/reports/status/run-cron?token=Zx8-kQ3_v9 /node/7/delete /course/view.php?id=2&sesskey=aBcDeFgHiJ
/index.php?option=com_content&task=article.publish /index.php?option=com_x&{HEX}=1
/viewforum.php?hash=1a2b3c4d&f=2&mark=topics /ucp.php?mode=logout /secure/DeleteIssue.jspa?id=1
/pages/removepage.action?pageId=1 /secure/Vote.jspa?atl_token=AB-CD /posts/7/delete /posts/7/Delete/
/posts/delete/7 /posts/7/archive /posts/7/toggle_star /posts/delete_all /posts/7?_method=DELETE
/posts/7/%64elete /posts/7/delete;v=1 /delete_user.php?id=1 /list?delete=7 /index.php?r=post/delete&id=1
/posts/7/react?t=1700000000%2C{HEX}
/notifications/mark-all-read /newsletter/unsubscribe /logout /users/sign_out /Account/LogOff
/artikel/7/l%C3%B6schen /abmelden /j_spring_security_logout /?do=sign-out /?logout /auth/logout/all
"""
PAGES = f"""
/ /docs/delete-a-project /docs/how-to-sign-out /docs/tokens?page=2 /search?q=delete /search?q=logout
/blog-outline /blog/archive /blog/2024/archive /docs/install /docs/15/sql-delete.html /api/delete.html
/questions/123/delete-a-file /delete/overview /posts/7 /posts/7/edit /posts/new /posts/7/comments
/index.php?title=A&action=history /index.php?title=A&action=edit /doku.php?id=delete /doku.php?id=a&do=index
/list?status=deleted /list?mode=deleted /price?token=ETH /list?pageToken={HEX} /a?access_token={HEX}
/a.png?X-Amz-Signature={HEX} /app.js?hash=1a2b3c4d /watch?v=1 /img/delete.png /wp-admin/edit.php
"""


@pytest.mark.parametrize("path", ACTIONS.split())
def test_an_action_is_known_with_its_token_shown_or_hidden(path):
    assert is_action(SITE + path)
    assert is_action(hide(SITE + path))


@pytest.mark.parametrize("path", PAGES.split())
def test_a_page_is_no_action(path):
    assert not is_action(SITE + path)


def test_the_host_name_does_not_count():
    assert not is_action("https://logout.test/")


def test_the_token_that_was_typed_in_the_target_makes_no_action():
    assert not is_action(f"{SITE}/a?token={HEX}", [HEX])
    assert is_action(f"{SITE}/a/delete?token={HEX}", [HEX])
