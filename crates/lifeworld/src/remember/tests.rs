use crate::testing::{history, set_now, world};
use crate::*;

fn agent() -> World {
    let mut world = world();
    world.set_role("agent").unwrap();
    world
}

fn as_role<T>(world: &mut World, role: &str, work: impl FnOnce(&mut World) -> T) -> T {
    world.set_role(role).unwrap();
    let outcome = work(world);
    world.set_role("agent").unwrap();
    outcome
}

fn told(world: &World, fact: NewClaim) -> FactOutcome {
    world.remember(&Remember::default().fact(fact)).unwrap().outcomes.remove(0)
}

fn texts(world: &World, query: &str) -> Vec<String> {
    world.recall(&Recall::new(query)).unwrap().into_iter().map(|it| it.text).collect()
}

fn block(world: &World, user: &str, message: &str) -> String {
    world.decorate_prompt(&DecoratePrompt::default().user_id(user).message(message)).unwrap().text
}

#[test]
fn an_outcome_says_what_the_fact_ended_and_keeps_the_precision_of_dates() {
    let world = agent();
    told(&world, NewClaim::new("Ines", "works_at", "Halden").valid_from("2022"));
    let moved = told(&world, NewClaim::new("Ines", "works_at", "Moss").valid_from("today"));
    assert_eq!(
        (moved.status, &*moved.fact),
        (OutcomeStatus::Current, "Ines works_at Moss (since 2030-01-01)")
    );
    assert_eq!(moved.ended, ["Ines works_at Halden (from 2022 until 2030-01-01)"]);
    let trip =
        NewClaim::new("Ines", "visited", "Pula").valid_from("last year").valid_to("last year");
    let trip = told(&world, trip);
    assert_eq!((trip.status, &*trip.fact), (OutcomeStatus::Past, "Ines visited Pula (2029)"));
    assert!(told(&world, NewClaim::new("Ines", "works_at", "Moss")).already_known);
    assert!(
        told(&world, NewClaim::new("Ines", "lvies_in", "Graz")).next[0].advice.contains("lives_in")
    );
}

#[test]
fn words_are_private_evidence_and_go_with_their_fact() {
    let mut world = agent();
    let request = Remember::default().text("Shrimp makes my lips swell, but I love figs");
    let request = request.fact(NewClaim::new("Ines", "allergic_to", "shrimp"));
    world.remember(&request.fact(NewClaim::new("Ines", "likes", "figs"))).unwrap();
    let figs = |world: &mut World| world.recall(&Recall::new("figs")).unwrap();
    assert!(figs(&mut world)[0].evidence.as_ref().unwrap().contains("swell"));
    as_role(&mut world, "owner", |it| {
        it.set_consent(&SetConsent::new("coach", "all", ConsentValue::Granted)).unwrap()
    });
    let coachs = as_role(&mut world, "coach", figs);
    assert_eq!((coachs.len(), &coachs[0].evidence), (1, &None));

    let gone = world.forget(&Forget::statement("ines", "has_allergy", "Shrimp"), &mut |_| Ok(None));
    assert_eq!(gone.unwrap().erased.len(), 2);
    assert_eq!(
        as_role(&mut world, "owner", |it| texts(it, "shrimp lips figs")),
        ["Ines likes figs"]
    );
}

#[test]
fn what_another_also_said_is_erased_only_if_the_user_agrees() {
    let mut world = agent();
    let tea = NewClaim::new("Ines", "likes", "tea").source("chat");
    world.assert(&tea).unwrap();
    as_role(&mut world, "owner", |it| it.assert(&tea).unwrap());
    let request = Forget::statement("Ines", "likes", "tea");
    for answer in [None, Some(false)] {
        assert_eq!(
            world.forget(&request, &mut |_| Ok(answer)).unwrap_err().kind(),
            ErrorKind::Denied
        );
    }
    set_now(&mut world, "2031");
    world.assert(&tea).unwrap();
    let partly = world.forget(&request, &mut |_| Ok(None)).unwrap();
    assert_eq!((partly.erased.len(), partly.kept.len(), history(&world)[0].claims), (1, 1, 1));
    world.forget(&request, &mut |question| Ok(Some(question.contains("Ines likes tea")))).unwrap();
    assert_eq!((history(&world), world.role()), (Vec::new(), "agent"));
}

#[test]
fn a_hidden_statement_is_refused_as_an_absent_one_is() {
    let [mut empty, mut secretive] = [agent(), agent()];
    as_role(&mut secretive, "owner", |it| {
        it.assert(&NewClaim::new("Ines", "owes", "900")).unwrap()
    });
    let refusal = |world: &mut World| {
        let request = Forget::statement("Ines", "owes", "900");
        world.forget(&request, &mut |_| Ok(Some(true))).unwrap_err().to_string()
    };
    assert_eq!(refusal(&mut secretive), refusal(&mut empty));
}

#[test]
fn only_the_user_or_standing_consent_confirms() {
    let mut world = agent();
    let payroll = NewClaim::new("Ines", "works_at", "Halden").valid_from("2022").source("payroll");
    as_role(&mut world, "owner", |it| it.assert(&payroll).unwrap());
    let outcome = told(&world, NewClaim::new("Ines", "works_at", "Moss").valid_from("2029-06"));
    assert_eq!(
        (outcome.status, outcome.next[0].tool.as_deref()),
        (OutcomeStatus::Contested, Some("confirm"))
    );

    let request = Confirm::new("Ines", "works_at", "Moss");
    let grant = |world: &mut World, subject| {
        let consent = SetConsent::new("agent", subject, ConsentValue::Granted);
        as_role(world, "owner", |it| it.set_consent(&consent).unwrap());
    };
    grant(&mut world, "all");
    assert!(world.confirm(&request, &mut |_| Ok(Some(false))).is_err());
    let refusal = world.confirm(&request, &mut |_| Ok(None)).unwrap_err().to_string();
    assert!(refusal.contains("`lifeworld confirm Ines works_at Moss`"), "{refusal}");
    grant(&mut world, "confirm");
    let settled = world.confirm(&request, &mut |_| Ok(None)).unwrap();
    assert_eq!(
        (settled.status, &*settled.fact),
        (OutcomeStatus::Current, "Ines works_at Moss (since 2029-06)")
    );
    assert_eq!(settled.ended.len(), 1);
}

#[test]
fn a_second_sam_does_not_take_the_first_ones_facts() {
    let world = agent();
    let sam =
        |id: &str| world.upsert_entity(&UpsertEntity::new(id).aliases(["Sam".to_owned()])).unwrap();
    sam("Sam Aho");
    told(&world, NewClaim::new("Sam", "plays", "oboe"));
    assert_eq!(sam("Sam Berg").warnings.len(), 1);
    assert_eq!(texts(&world, "oboe"), ["Sam Aho plays oboe"]);
    let by_name = NewClaim::new("Sam", "plays", "chess");
    let refusals =
        [world.assert(&by_name).err(), world.remember(&Remember::default().fact(by_name)).err()];
    for refusal in refusals.map(|it| it.unwrap().to_string()) {
        assert!(refusal.contains("\"Sam Aho\", \"Sam Berg\""), "{refusal}");
    }
    assert_eq!(
        told(&world, NewClaim::new("Sam Berg", "plays", "chess")).status,
        OutcomeStatus::Current
    );
}

#[test]
fn a_prompt_has_the_users_vital_facts_and_nobody_elses_private_ones() {
    let world = agent();
    for (user, allergy, words) in
        [("Ines", "shrimp", "I dread the dinner"), ("Rui", "walnuts", "The dinner is a surprise")]
    {
        let request =
            Remember::default().user_id(user).fact(NewClaim::new("I", "allergic_to", allergy));
        world.remember(&request).unwrap();
        world.remember(&Remember::default().user_id(user).text(words)).unwrap();
    }
    (0..80).for_each(|n| {
        _ = told(&world, NewClaim::new("Ines", "likes", format!("dinner number {n}")))
    });
    let text = block(&world, "Ines", "Is Rui allergic to anything? I dread the surprise dinner");
    let has = ["Ines allergic_to shrimp", "I dread", "walnuts", "is a surprise"]
        .map(|it| text.contains(it));
    assert_eq!(has, [true, true, false, false], "{text}");
    assert!(block(&world, "Ines", "dinner").contains("shrimp"));
}

#[test]
fn a_prompt_names_unshared_areas_whether_or_not_anything_is_there() {
    let [empty, mut secretive] = [agent(), agent()];
    as_role(&mut secretive, "owner", |it| {
        it.assert(&NewClaim::new("Ines", "owes", "900")).unwrap()
    });
    assert_eq!(
        block(&secretive, "Ines", "What do I owe?"),
        block(&empty, "Ines", "What do I owe?")
    );
    assert!(block(&empty, "Ines", "").contains("finance"));
}

#[test]
fn the_owner_erases_by_claim_and_by_role() {
    let mut world = agent();
    world
        .remember(&Remember::default().text("hello").fact(NewClaim::new("Ines", "likes", "figs")))
        .unwrap();
    world.set_role("owner").unwrap();
    for food in ["tea", "jam"] {
        world.assert(&NewClaim::new("Ines", "likes", food)).unwrap();
    }
    let id =
        world.why_fact(&WhyFact::statement("Ines", "likes", "jam")).unwrap().claims.remove(0).id;
    assert_eq!(world.erase(&Erase::claim(id)).unwrap().erasure.claims, 1);
    world.erase(&Erase::role("agent")).unwrap();
    assert_eq!(texts(&world, "Ines hello"), ["Ines likes tea"]);
}

#[test]
fn the_memory_servers_deletes_say_what_they_did_and_spare_notes() {
    let world = agent();
    told(&world, NewClaim::new("Pula", "located_in", "Istria"));
    told(&world, NewClaim::new("Ines", "note", "Pula"));
    let done = world.memory().delete_entities(&["Pula".to_owned(), "Zadar".to_owned()]).unwrap();
    assert_eq!((done.deleted, done.not_found), (1, vec!["Zadar".to_owned()]));
    assert_eq!(texts(&world, "Pula"), ["Ines: Pula"]);
}

#[test]
fn a_user_who_is_only_ever_i_is_one_person() {
    let mut world = agent();
    told(&world, NewClaim::new("the user", "name", "Noor"));
    told(&world, NewClaim::new("I", "allergic_to", "penicillin"));
    told(&world, NewClaim::new("me", "lives_in", "Utrecht"));
    told(&world, NewClaim::new("Lena", "sibling_of", "me"));
    told(&world, NewClaim::new("Lena", "lives_in", "Lyon"));
    assert_eq!(texts(&world, "Where does Noor live?")[0], "Noor lives_in Utrecht");
    assert_eq!(texts(&world, "Where does my sister live?")[0], "Lena lives_in Lyon");
    assert!(
        block(&world, "Noor", "Hello").contains("Noor allergic_to penicillin (as of 2030-01-01)")
    );
    assert!(!block(&world, "Lena", "penicillin").contains("penicillin"));
    world.forget(&Forget::statement("I", "allergic_to", "penicillin"), &mut |_| Ok(None)).unwrap();
}

fn let_it_confirm(world: &mut World) {
    let consent = SetConsent::new("agent", "confirm", ConsentValue::Granted);
    as_role(world, "owner", |it| it.set_consent(&consent).unwrap());
}

fn forget(world: &mut World, request: Forget) -> Forgotten {
    world.forget(&request, &mut |_| Ok(None)).unwrap()
}

#[test]
fn a_role_sees_the_confirmation_that_it_carried() {
    let mut world = agent();
    let pills = NewClaim::new("I", "takes_medication", "warfarin");
    told(&world, pills.clone());
    world
        .confirm(&Confirm::new("I", "takes_medication", "warfarin"), &mut |_| Ok(Some(true)))
        .unwrap();
    set_now(&mut world, "2030-02");
    let stopped = told(&world, pills.negated(true));
    assert_eq!((stopped.ended.len(), stopped.next[0].tool.as_deref()), (0, Some("confirm")));
    assert!(as_role(&mut world, "coach", |it| history(it)).is_empty());

    let request = Forget::statement("I", "takes_medication", "warfarin");
    assert_eq!(forget(&mut world, request.clone()).kept, ["user takes_medication warfarin"]);
    let_it_confirm(&mut world);
    assert!(forget(&mut world, request).kept.is_empty());
    assert!(as_role(&mut world, "owner", |it| history(it)).is_empty());
}

#[test]
fn a_user_who_tells_their_name_is_one_person_until_it_is_forgotten() {
    let mut world = agent();
    told(&world, NewClaim::new("Noor", "allergic_to", "penicillin"));
    told(&world, NewClaim::new("I", "lives_in", "Ely").valid_from("2020"));
    let prompt = |world: &World| {
        world.decorate_prompt(&DecoratePrompt::default().message("hi")).unwrap().text
    };
    assert!(prompt(&world).contains("penicillin"));
    told(&world, NewClaim::new("I", "name", "Noor"));
    let moved = told(&world, NewClaim::new("Noor", "lives_in", "Bath").valid_from("last month"));
    assert_eq!(moved.ended, ["Noor lives_in Ely (from 2020 until 2029-12)"]);
    assert!(prompt(&world).contains("penicillin") && prompt(&world).contains("Bath"));
    assert_eq!(world.facts(&FactsQuery::default().subject("I")).unwrap().len(), 3);

    forget(&mut world, Forget::statement("I", "name", "Noor"));
    assert_eq!(texts(&world, "Ely"), ["user lives_in Ely"]);
}

#[test]
fn a_stranger_hears_nothing_private_of_an_unnamed_user() {
    let world = agent();
    let request = Remember::default().text("I have shingles");
    world.remember(&request.fact(NewClaim::new("I", "diagnosed_with", "shingles"))).unwrap();
    world.remember(&Remember::default().text("The shingles itch")).unwrap();
    let text = block(&world, "guest", "Who has shingles?");
    assert!(!text.contains("shingles") && text.contains("user same_as guest"), "{text}");
    told(&world, NewClaim::new("user", "same_as", "guest"));
    assert!(block(&world, "guest", "hello").contains("shingles"));
}

#[test]
fn a_commitment_is_one_result_and_its_owners_alone() {
    let world = agent();
    world.remember(&Remember::default().user_id("Ines").text("hello")).unwrap();
    world
        .add_commitment(&NewCommitment::new("Ines", "See a lawyer").to("Rui").due("2031"))
        .unwrap();
    assert_eq!(texts(&world, "lawyer"), ["Ines committed_to See a lawyer, promised to Rui"]);
    assert!(!block(&world, "Carl", "lawyer").contains("lawyer"));
}

#[test]
fn an_allergy_is_not_crowded_out_of_the_prompt() {
    let world = agent();
    told(&world, NewClaim::new("Ines", "allergic_to", "shrimp").valid_from("2001"));
    let facts = (0..230).map(|n| NewClaim::new("Ines", "allergic_to", format!("pollen{n}")));
    world.remember(&facts.fold(Remember::default(), Remember::fact)).unwrap();
    assert!(block(&world, "Ines", "hello").contains("shrimp"));
    assert_eq!(
        world.recall(&Recall::new("allergic").offset(200_usize).limit(50_usize)).unwrap().len(),
        31
    );
}

#[test]
fn a_writer_can_end_what_it_mentioned_since() {
    let mut world = agent();
    told(&world, NewClaim::new("Ines", "works_at", "Halden").valid_from("2020"));
    told(&world, NewClaim::new("Ines", "likes", "figs"));
    set_now(&mut world, "2030-01-03");
    let left = told(&world, NewClaim::new("Ines", "works_at", "Halden").valid_to("2029-11"));
    assert_eq!(
        (left.status, &*left.fact),
        (OutcomeStatus::Past, "Ines works_at Halden (from 2020 until 2029-11)")
    );
    told(&world, NewClaim::new("Ines", "likes", "figs").valid_from("2010").valid_to("2012"));
    let current = world.facts(&FactsQuery::default()).unwrap();
    assert_eq!(Vec::from_iter(current.iter().map(|it| &*it.object)), ["figs"]);
}

#[test]
fn an_id_is_forgotten_for_its_own_time_only() {
    let mut world = agent();
    let home = NewClaim::new("Ines", "lives_in", "Leeds");
    let earlier = told(&world, home.clone().valid_from("2010").valid_to("2012"));
    told(&world, home.valid_from("2024"));
    assert_eq!(forget(&mut world, Forget::id(earlier.id.unwrap())).next.len(), 1);
    let left = world.recall(&Recall::new("Leeds")).unwrap();
    assert_eq!(Vec::from_iter(left.iter().map(|it| it.time.as_deref())), [Some("2024")]);
}

#[test]
fn a_mother_is_not_a_child() {
    let world = agent();
    for [subject, predicate, object] in [
        ["Farida", "parent_of", "me"],
        ["Farida", "lives_in", "Deal"],
        ["I", "parent_of", "Kit"],
        ["Kit", "lives_in", "Rome"],
    ] {
        told(&world, NewClaim::new(subject, predicate, object));
    }
    assert_eq!(texts(&world, "Where does my mother live?")[0], "Farida lives_in Deal");
    assert_eq!(texts(&world, "Where does my son live?")[0], "Kit lives_in Rome");
}

#[test]
fn i_is_the_given_user_when_confirming_and_forgetting() {
    let mut world = agent();
    let_it_confirm(&mut world);
    let request = Confirm::new("I", "lives_in", "Graz").user_id("Ines");
    assert!(world.confirm(&request, &mut |_| Ok(None)).unwrap().fact.starts_with("Ines lives_in"));
    let gone = forget(&mut world, Forget::statement("I", "lives_in", "Graz").user_id("Ines"));
    assert_eq!(gone.erased, ["Ines lives_in Graz"]);
}

#[test]
fn a_date_keeps_its_precision_however_it_was_written() {
    let world = world();
    let row = |object, from| serde_json::json!({"subject": "Ines", "predicate": "lives_in", "object": object, "valid_from": from});
    crate::testing::ingest(&world, &[row("Ely", "2020"), row("Bath", "2022-01-01")]);
    world.assert(&NewClaim::new("Ines", "lives_in", "York").valid_from("2024-1")).unwrap();
    let dates = |town| {
        let found = world.recall(&Recall::new(town)).unwrap().remove(0);
        [found.time, found.until].map(Option::unwrap_or_default).join(" ")
    };
    assert_eq!(
        ["Ely", "Bath", "York"].map(dates),
        ["2020 2022-01-01", "2022-01-01 2024-01", "2024-01 "]
    );
}

#[test]
fn optional_vowel_marks_are_folded() {
    let world = agent();
    world.remember(&Remember::default().text("القهوة العربيَّة שָׁלוֹם")).unwrap();
    assert_eq!(["العربية", "שלום"].map(|it| texts(&world, it).len()), [1, 1]);
}

#[test]
fn a_first_sam_who_was_never_declared_keeps_his_facts() {
    let world = agent();
    told(&world, NewClaim::new("Sam", "plays", "oboe"));
    let second = world.upsert_entity(&UpsertEntity::new("Sam Berg").aliases(["Sam".to_owned()]));
    assert!(second.unwrap().warnings[0].contains("same_as"));
    assert_eq!(texts(&world, "oboe"), ["Sam plays oboe"]);
    assert!(
        told(&world, NewClaim::new("Sam", "plays", "chess")).next[0].advice.contains("Sam Berg")
    );
    let findings = |world: &World| world.check_consistency(&CheckScope::default()).unwrap();
    assert_eq!(findings(&world)[0].detail, "Sam is also a name of Sam Berg");
    told(&world, NewClaim::new("Sam", "same_as", "Sam Berg"));
    assert_eq!(findings(&world), []);
}

#[test]
fn forgetting_one_fact_leaves_none_of_its_names_in_the_file() {
    for is_consolidated in [false, true] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("w.db");
        let mut world = World::open_or_create(&path).unwrap();
        told(&world, NewClaim::new("Ines", "likes", "tea"));
        world.consolidate(&Default::default()).unwrap();
        told(&world, NewClaim::new("Ines", "likes", "jam"));
        assert_eq!(texts(&world, "jam").len(), 1);
        let secrets = [["quokka1", "quokka_about", "quokka2"], ["Ines", "friend_of", "quokka3"]];
        secrets
            .into_iter()
            .for_each(|[s, p, o]| _ = told(&world, NewClaim::new(s, p, o).source("quokka4")));
        if is_consolidated {
            world.consolidate(&Default::default()).unwrap();
        }
        secrets
            .into_iter()
            .for_each(|[s, p, o]| _ = forget(&mut world, Forget::statement(s, p, o)));
        assert_eq!((history(&world).len(), world.checkup().unwrap().findings), (2, Vec::new()));
        drop(world);
        assert!(!String::from_utf8_lossy(&std::fs::read(path).unwrap()).contains("quokka"));
    }
}
