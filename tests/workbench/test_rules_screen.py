from playwright.sync_api import expect


def test_a_synonym_is_tried_previewed_applied_and_taken_back(page, project, write_csv, check_page):
    project.import_files(write_csv(["text"], [["cancel my <policy>"], ["terminate my <policy>"]]))
    original = project.rules().rules
    page.goto(f"/projects/{project.id}/rules")
    page.get_by_role("textbox", name="Try it").fill("cancel my plan\nterminate my plan")
    expect(page.get_by_text("a new one")).to_be_visible()
    synonyms = page.locator("[data-field=synonyms]")
    synonyms.get_by_label("Any of these").fill("terminate, 1,000 stops")
    synonyms.get_by_label("Becomes").fill("cancel")
    expect(page.get_by_text("a clone of sentence 1")).to_be_visible()
    check_page(page)

    page.get_by_role("button", name="Preview and apply").click()
    expect(page.get_by_role("dialog")).to_contain_text("2 families would become 1 family")
    expect(page.get_by_role("dialog")).to_contain_text("terminate my <policy>")
    check_page(page)
    assert project.rules().version == 1
    page.get_by_role("button", name="Apply the rules").click()
    expect(page.get_by_text("The rules are applied")).to_be_visible()
    saved = project.rules().rules
    assert saved.synonyms[0].phrases == ("terminate", "1,000 stops")
    assert saved.model_copy(update={"synonyms": ()}) == original

    page.get_by_role("link", name="Version 1").click()
    page.get_by_role("button", name="Preview and restore").click()
    expect(page.get_by_role("heading", name="Would split")).to_be_visible()
    page.get_by_role("button", name="Restore these rules").click()
    expect(page.get_by_text("The rules are applied")).to_be_visible()
    assert (project.rules().version, project.rules().rules) == (3, original)


def test_every_form_reads_back_the_rules_that_it_shows(page, project):
    project.set_rules(
        project.rules().rules.model_copy(update={"fillers": ("well, you know", "uh")})
    )
    page.goto(f"/projects/{project.id}/rules")
    expect(page.get_by_text("not applied yet")).to_be_hidden()
    for section in page.locator("[data-field]").all():
        section.dispatch_event("input")
    with page.expect_request("**/rules/preview") as sent:
        page.get_by_role("button", name="Preview and apply").click()
    assert sent.value.post_data_json["rules"] == project.rules().rules.model_dump(mode="json")


def test_a_list_becomes_a_grammar_whose_mistakes_are_located(page, project, console_errors):
    page.goto(f"/projects/{project.id}/rules")
    page.get_by_role("textbox", name="Try it").fill("move me to the Premium Plan")
    page.get_by_text("Grammars", exact=True).click()
    page.get_by_role("button", name="New grammar from a list").click()
    page.get_by_label("Name, as one word").fill("plan")
    page.get_by_label("Its phrases").fill("gold plan, premium plan\nsilver plan")
    page.get_by_role("button", name="Add the grammar").click()
    expect(page.get_by_text("plan: gold plan")).to_be_visible()

    source = page.get_by_label("The grammar, in SRGS ABNF").last
    source.fill('#ABNF 1.0;\nroot $a;\n$a = "👍" * b;')
    expect(page.get_by_text("line 3, column 10")).to_be_visible()
    page.get_by_role("button", name="Show me the place").click()
    assert source.evaluate("area => area.value[area.selectionStart]") == "*"
    assert "422" in console_errors.pop()
