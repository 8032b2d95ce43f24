"""Every route, as each kind of person. A new route fails here until it has a rule."""

import re

import pytest
from django.contrib.admin import site
from django.core import serializers
from django.db import transaction
from django.test import Client

from evaluations.models import Delivery, Process
from scenarios_app.models import AuditEntry, Membership, Role, Scenario, Team
from tests.support.routes import MODELS, SITE, address, registered_models, routes, visit
from tests.support.routes import rows as rows

ROLES = ["viewer", "author", "admin"]
# For routes of one model: the least role that may use them, first match first. None means nobody.
RULES = [
    (r"(alert|channel|watch|schedule)_delete|alert_add", None),
    (r"(languagemodel|platformaccount|connectedagent)_delete", None),
    (r"platformaccount_(add|change|remove|connect_an_agent)$|connectedagent_disconnect", "admin"),
    (r"connectedagent_(pull_now|run_suite)$", "author"),
    (r"connectedagent_add", "viewer"),
    (r"languagemodel_(add|change|remove|test_form|test_role)$", "admin"),
    (r"metric_compare_judges$", "author"),
    (r"insight_draft_scenarios$", "author"),
    (r"review_(add|delete)", None),
    (r"auditentry_changelist|call_erase_caller|delivery_download", "admin"),
    (r"metric_calibration$", "viewer"),
    (r"regrade_make_current$", "author"),
    (r"_(save_review|make_scenario|mend|draw_sample|import_labels|label|workbench|publish_experiment)$", "author"),
    (r"membership_|apitoken_|set_up_inbox|(call|run)_remove$|channel_(add|change|remove|send_test)$", "admin"),
    (r"watch_(change|remove)$|schedule_(run_now|accept|remove)$|send_again", "author"),
    (r"_(export_trends|breakdown_page|report|compare|next_times)$", "viewer"),
    (r"(team|call|delivery|regrade)_(add|delete)|(run|agent|backend|scenario|metric|referencedocument)_delete", None),
    (r"price_(add|delete)", "admin"),
    (
        r"_(changelist|change|history|download|switch|check_draft|export_all|example_sheet|evaluation|tools|incoming)$",
        "viewer",
    ),
    (
        r"_(add|delete|restore|cancel|resume|retry|save_draft|upload_rows|try_tool|read_definitions|test_connection)$",
        "author",
    ),
    (r"call_recording$|scenario_(recordings|play_take)$", "viewer"),
    (r"_(unarchive_one|offered_documents)$", "author"),
    (r"run_judge$|call_calibrate_criterion$", "author"),
    (r"run_(junit|estimate)$", "viewer"),
    (r"scenario_(add_takes|remove_take|move_takes)$", "author"),
    (r"_(try_metric|add_starters|upload_calls|replay|start)$", "author"),
    (r"scenario_(import_file|confirm_import|starters|draft)$", "author"),
]
# For pages that more people may see than may send their forms. Any other route has the same rule as above.
RULES_FOR_POSTING = [
    (r"(alert|review|backend|scenario|call|delivery|run|regrade)_change$", "viewer"),  # these ignore what is posted
    (r"(team|price)_change$", "admin"),
    (r"_change$|agent_(evaluation|tools)$", "author"),
    *RULES,
]
ACTIONS = {
    **dict.fromkeys(["export_these", "compare_these"], "viewer"),
    **dict.fromkeys(["archive", "unarchive", "replay_these", "run_these", "make_a_suite"], "author"),
}
OURS = "Secret agent|Fully booked|Front of house"


def may(role, name, rules):
    least = next(least for pattern, least in rules if re.search(pattern, name))
    return least is not None and ROLES.index(role) >= ROLES.index(least)


def test_every_model_with_pages_has_a_row_to_visit_them_with():
    assert registered_models() - set(MODELS.values()) == {AuditEntry, Process}  # these are only listed


def test_posting_to_a_route_takes_its_role_and_its_team(member, rows):
    clients = {role: member(role) for role in ROLES[:-1]}
    outsider, before = member("admin", of=Team.objects.create(name="Rivals")), everything()
    for name, path in routes():
        for role, client in clients.items():
            if not (may(role, name, RULES) and may(role, name, RULES_FOR_POSTING)):
                assert client.post(address(path, rows)).status_code in (403, 405), (role, name)
        if "<int:pk>" in path or "object_id" in path:
            response = outsider.post(address(path, rows))
            assert response.status_code in (403, 404, 405) or response.url == "/", name
    assert everything() == before


@pytest.mark.parametrize("role", ROLES)
def test_each_role_reaches_what_it_should_and_no_more(role, member, rows):
    client = member(role)
    for name, path in routes():
        allowed = may(role, name, RULES)
        with transaction.atomic():  # some routes delete their row
            assert visit(client, path, rows).status_code in ((200, 302) if allowed else (403,)), name
            transaction.set_rollback(True)


def test_a_stranger_is_sent_to_sign_in(rows):
    for name, path in [*routes(), ("index", "")]:
        response = visit(Client(), path, rows) if path else Client().get("/")
        assert response.url.startswith("/login/"), name


def test_another_teams_admin_finds_none_of_our_rows(member, rows):
    outsider = member("admin", of=Team.objects.create(name="Rivals"))
    for name, path in routes():
        response = visit(outsider, path, rows)
        page = response.getvalue().decode(errors="replace")
        assert not re.search(OURS, page) or "starters" in name, name
        if "<int:pk>" in path or "object_id" in path:
            assert response.status_code in (403, 404) or response.url == "/", name
    sent = {"pk": rows["scenario"], "base": 1, "draft": {}}
    assert outsider.post("/scenarios_app/scenario/save/", sent, content_type="application/json").status_code == 404
    assert outsider.get(f"/scenarios_app/scenario/add/?copy={rows['scenario']}").status_code == 404
    start = {"agent": rows["agent"], "scenarios": [rows["scenario"]], "concurrency": 1}
    assert outsider.post("/evaluations/run/add/", start).context["form"].errors.keys() >= {"agent", "scenarios"}


@pytest.mark.parametrize("name", SITE)
def test_a_page_of_the_site_itself_shows_nothing_of_ours_to_others(name, member, rows):
    path, to_a_stranger, to_a_member = SITE[name]
    for client, status in [(Client(), to_a_stranger), (member("admin", Team.objects.create(name="R")), to_a_member)]:
        response = client.get(path)
        assert (response.status_code, re.search(OURS, response.getvalue().decode(errors="replace"))) == (status, None)
    assert {member(role).get(path).status_code for role in ROLES} == {to_a_member}


def everything():
    return serializers.serialize("json", [row for model in MODELS.values() for row in model.objects.order_by("pk")])


def test_each_action_on_a_list_is_for_its_role_and_its_team(member, rows):
    Delivery.objects.update(status="unreadable")
    admin, outsider = member("admin"), member("admin", of=Team.objects.create(name="Rivals"))
    clients, walked = {role: member(role) for role in ROLES}, set()
    for model in registered_models() & set(MODELS.values()):
        path, ticked = f"/{model._meta.app_label}/{model._meta.model_name}/", rows[model._meta.model_name]
        for action in site.get_model_admin(model).get_actions(admin.get(path).wsgi_request):
            walked.add(action)
            least = ACTIONS.get(action) or Role(site.get_model_admin(model).edit_role).label.lower()
            assert action in ACTIONS or action == "delete_selected", action
            for client in [Client(), outsider, *(clients[role] for role in ROLES[: ROLES.index(least)])]:
                before = everything()
                response = client.post(path, {"action": action, "_selected_action": ticked, "post": "yes"})
                assert everything() == before, (path, action)
                assert client in clients.values() or not re.search(OURS, response.getvalue().decode()), (path, action)
    assert walked >= ACTIONS.keys()


def test_a_viewer_cannot_change_anything_by_posting(member, rows):
    viewer = member("viewer")
    before = everything()
    for app, model in [
        ("evaluations", "agent"),
        ("evaluations", "price"),
        ("scenarios_app", "suite"),
        ("scenarios_app", "team"),
    ]:
        assert viewer.post(f"/{app}/{model}/{rows[model]}/change/", {"name": "x"}).status_code == 403
    viewer.post("/scenarios_app/scenario/", {"action": "archive", "_selected_action": rows["scenario"]})
    assert everything() == before
    member("author").post("/scenarios_app/scenario/", {"action": "archive", "_selected_action": rows["scenario"]})
    assert Scenario.objects.get(archived=True).pk == rows["scenario"]


def test_an_admin_manages_members_but_cannot_take_over_an_account_or_leave_the_team_headless(team, member):
    admin, other = member("admin"), member("viewer", of=Team.objects.create(name="Other")).user
    add = {"username": other.username, "role": 2}
    assert "has an account" in admin.post("/scenarios_app/membership/add/", {**add, "password": "a new password"}).text
    admin.post("/scenarios_app/membership/add/", {**add, "same_person": other.username})
    assert Membership.objects.get(team=team, user=other).role == 2
    own = Membership.objects.get(user=admin.user).pk
    assert admin.post(f"/scenarios_app/membership/{own}/change/", {"role": 1}).status_code == 403


def test_a_role_holds_in_its_own_team_only(team, member):
    client, other = member("admin"), Team.objects.create(name="Other")
    Membership.objects.create(team=other, user=client.user)
    assert client.post(f"/scenarios_app/team/{other.pk}/change/", {"name": "Mine"}).status_code == 403
    client.post(f"/scenarios_app/team/{other.pk}/switch/")
    assert client.get("/scenarios_app/membership/").status_code == 403
