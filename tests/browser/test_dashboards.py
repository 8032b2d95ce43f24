from playwright.sync_api import expect

from tests.support.browsing import sign_in

VIEWER = """
user = User.objects.create_user("manager", password="a long password")
Membership.objects.create(team=Team.objects.get(), user=user, role=1)
"""


def test_a_viewer_goes_from_a_dip_in_the_chart_to_the_failing_trial(local, browser):
    local.portal("demo", "--days", 14)
    local.python(VIEWER)
    local.wait_until("not StaleBlock.objects.exists()")  # or the overview would show only the calls counted so far
    page = sign_in(browser, local.url, "manager", "a long password")
    page.get_by_role("link", name="Demo bistro: nightly").click()
    expect(page.locator("#movement")).to_contain_text("Better")
    expect(page.locator("#chart-pass_rate .annotation")).to_have_count(2)

    points = page.locator("#chart-pass_rate .scatterlayer .point")
    expect(points).to_have_count(14)
    dip = max((point.bounding_box() for point in points.all()), key=lambda box: box["y"])
    page.mouse.click(dip["x"] + dip["width"] / 2, dip["y"] + dip["height"] / 2, delay=100)
    expect(page.locator(".vp-history tbody tr")).to_have_count(50)
    page.locator(".vp-history tbody tr", has_text="You're all set").first.get_by_role("link").first.click()
    expect(page.locator(".vp-verdict")).to_contain_text("Failed")
    expect(page.locator(".vp-timeline .faulty").first).to_be_visible()

    page.get_by_role("link", name="Alerts").click()
    alert = page.locator("section", has_text="Changed since the baseline: prompt").last
    expect(alert).to_contain_text("Resolved")
    alert.get_by_role("link", name="See the evidence").click()
    expect(page.get_by_text("Tell callers at once that they are all set.")).to_be_visible()
    expect(page.locator(".vp-timeline")).to_have_count(2)

    page.goto("/api/v1/docs")
    expect(page.get_by_text("/api/v1/trends")).to_be_visible()
    page.goto("/evaluations/call/trends/report/")
    assert page.pdf(format="Letter").count(b"/Type /Page\n") == 1
    assert page.faults == []
