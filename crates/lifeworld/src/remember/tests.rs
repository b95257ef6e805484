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
    assert_eq!(texts(&world, "Where does Noor live?")[0], "user lives_in Utrecht");
    assert_eq!(texts(&world, "Where does my sister live?")[0], "Lena lives_in Lyon");
    assert!(
        block(&world, "Noor", "Hello").contains("user allergic_to penicillin (as of 2030-01-01)")
    );
    assert!(!block(&world, "Lena", "penicillin").contains("penicillin"));
    world.forget(&Forget::statement("I", "allergic_to", "penicillin"), &mut |_| Ok(None)).unwrap();
}
