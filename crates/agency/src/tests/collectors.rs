use serde_json::json;

use super::server::Server;
use super::*;

const UPDATED: &str = "world.state.updated";

fn polling(server: &Server, more: &str) -> Rig {
    let domains =
        format!("domains: [{{name: ci, url: '{}/status', tickMs: 10000, {more}}}]", server.url);
    Rig::new(&[HEALTHY, ("domains", &domains)])
}

/// The seconds, of the next so many tens, at which there is a poll.
fn polls(rig: &mut Rig, tens: i64) -> Vec<i64> {
    let is_poll = |event: &Event| event.topic == UPDATED;
    (1..=tens).filter(|_| rig.after(10).0.iter().any(is_poll)).map(|ten| ten * 10).collect()
}

#[test]
fn back_off_starts_at_the_tick_and_ends_with_a_success() {
    let server = Server::new(|_, number| match number {
        0..=2 | 5 => ("500 Oops", String::new()),
        _ => ("200 OK", r#"{"success": true, "data": {"failures": 0}}"#.to_owned()),
    });
    let mut rig = polling(&server, "");
    rig.after(0);
    assert_eq!(polls(&mut rig, 11), [10, 30, 70, 80, 90, 100, 110]);
    assert_eq!(rig.live().handle().status().state["domains"]["ci"]["data"], json!({"failures": 0}));
}

#[test]
fn retry_after_is_heeded() {
    let server = Server::new(|_, number| match number {
        0 => ("429 Slow Down\r\nretry-after: 45", String::new()),
        _ => ("200 OK", r#"{"failures": 0}"#.to_owned()),
    });
    let mut rig = polling(&server, "");
    rig.after(0);
    assert_eq!(polls(&mut rig, 6), [50, 60]);
}

#[test]
fn a_bad_reply_marks_the_domain_and_violates_nothing() {
    let deep = "[".repeat(110) + &"]".repeat(110);
    for (status, body, cause) in [
        ("503 Busy", String::new(), "answered 503"),
        ("200 OK", "<html>".to_owned(), "not valid JSON"),
        ("200 OK", r#"{"success": false, "data": null}"#.to_owned(), "says that it failed"),
        ("200 OK", r#"{"success": false, "error": "down"}"#.to_owned(), "says that it failed"),
        ("200 OK", format!("[{}0]", "0,".repeat(200)), "larger than 300 bytes"),
        ("200 OK", deep, "nested more than 100 deep"),
        ("302 Found\r\nlocation: /elsewhere", String::new(), "answered 302"),
        ("", String::new(), "no answer within 50 ms"),
    ] {
        let timeout = if status.is_empty() { 50 } else { 60_000 };
        let server = Server::new(move |_, _| (status, body.clone()));
        let more = format!("maxBytes: 300, timeoutMs: {timeout}, headers: {{X-Key: abc}}");
        let events = polling(&server, &more).after(0);
        let told = events.fields(UPDATED, &["available", "metadata/error"]).concat();
        assert!(told.starts_with("false") && told.contains(cause), "{told}");
        assert_eq!((events.count("world.goal"), events.count(ESCALATE)), (0, 0));
    }
}

#[test]
fn a_failed_poll_keeps_the_data_and_the_violation() {
    let mut rig = Rig::new(&[HEALTHY]);
    assert_eq!(rig.after(0).count("world.goal.violated"), 1);
    *rig.data.lock().unwrap() = Err("down".to_owned());
    assert_eq!(rig.after(60).count("world.goal"), 0);
    let status = rig.live().handle().status();
    assert!(status.goals[0].unknown && status.state["extensions"]["ci_available"] == false);
    assert_eq!(status.state["domains"]["ci"]["data"]["failures"], 7);
    rig.set(json!({"failures": 8}));
    assert_eq!(rig.after(60).count("world.goal"), 0);
}

#[test]
fn old_data_is_stale_and_nothing_is_done_on_it() {
    let actions =
        "actions: [{id: alert, goalId: healthy, meta: {fireAndForget: true, cooldownMs: 60000}}]";
    let mut rig = Rig::new(&[HEALTHY, ("actions", actions)]);
    assert_eq!(rig.after(0).requests(), ["alert"]);
    rig.set(json!({"failures": 0}));
    let events = rig.after(3600);
    assert_eq!(
        events.fields(UPDATED, &["available", "metadata/stale"]),
        ["false true", "true false"]
    );
    assert_eq!(events.requests(), NONE);
}

#[test]
fn a_secret_that_is_echoed_goes_no_further() {
    let server = Server::new(|request, _| ("200 OK", json!({"failures": request}).to_string()));
    let mut rig = polling(&server, "headers: {Authorization: Bearer hush-hush}");
    let events = format!("{:?}", rig.after(0));
    assert!(server.requests()[0].contains("Bearer hush-hush"));
    assert!(
        events.contains("[secret]")
            && !events.contains("hush-hush")
            && !rig.has_stored("hush-hush")
    );
}

#[test]
fn files_values_aggregates_and_derived_domains_make_up_the_state() {
    let domains = "
        - {name: summary, derived: {disk: domains.all.data.nas.free, count: domains.all.data.fixed.length}}
        - {name: all, aggregate: {nas: {file: nas.json}, fixed: {value: [1, 2]}}}
        - {name: old, file: nas.json, staleMs: 60000}";
    let mut rig = Rig::new(&[("domains", domains)]);
    let errors = rig.after(0).fields(UPDATED, &["domain", "metadata/error"]);
    assert!(errors.contains(&"summary all is unavailable".to_owned()), "{errors:?}");

    fs::write(rig.path("nas.json"), r#"{"free": 35}"#).unwrap();
    let file = fs::File::options().write(true).open(rig.path("nas.json")).unwrap();
    file.set_modified(std::time::UNIX_EPOCH).unwrap();
    rig.after(60);
    let state = rig.live().handle().status().state;
    assert_eq!(state["domains"]["summary"]["data"], json!({"disk": 35, "count": 2}));
    let flags = json!({"summary_available": true, "all_available": true, "old_available": false});
    assert_eq!(state["extensions"], flags);
}

#[test]
fn a_goal_on_availability_waits_for_the_first_poll() {
    let goals = "goals: [{id: up, type: Invariant, selector: extensions.ci_available}]";
    let mut rig = Rig::new(&[("goals", goals)]);
    assert_eq!(rig.after(0).count("world.goal"), 0);
    *rig.data.lock().unwrap() = Err("down".to_owned());
    assert_eq!(rig.after(60).count("world.goal.violated"), 1);
}

#[test]
fn a_loop_that_has_slept_reports_no_outage_before_it_has_asked() {
    let goals = "goals: [{id: up, type: Invariant, selector: extensions.ci_available}]";
    let mut rig = Rig::new(&[("goals", goals), ("actions", "[{id: page, goalId: up}]")]);
    rig.after(0);
    let events = rig.after(3600);
    assert_eq!((events.count("world.goal"), events.count(REQUEST)), (0, 0));
    *rig.data.lock().unwrap() = Err("down".to_owned());
    assert_eq!(rig.after(3600).requests(), ["page"]);
}

#[test]
fn a_closure_that_hangs_or_panics_only_fails_its_domain() {
    let domains = "[{name: stuck, value: 0, timeoutMs: 1}, {name: broken, value: 0}]";
    let mut rig = Rig::new(&[("domains", domains)]);
    let (release, wait) = std::sync::mpsc::channel::<()>();
    let (wait, tick) = (Mutex::new(wait), Duration::from_secs(60));
    rig.live().add_collector("stuck", tick, move || Ok(wait.lock().unwrap().recv().is_ok().into()));
    rig.live().add_collector("broken", tick, || panic!("as this test means it to"));
    let errors = |events: Events| events.fields(UPDATED, &["metadata/error"]);
    assert_eq!(errors(rig.after(0)), ["no answer within 1 ms", "it panicked"]);
    assert_eq!(errors(rig.after(60))[0], "the last attempt has still not returned");
    drop(release);
}

#[test]
fn the_presets_read_spot_prices() {
    let server = Server::new(|request, _| match request.contains("/v2/") {
        true => ("200 OK", r#"{"data": {"amount": "67663.50", "currency": "EUR"}}"#.to_owned()),
        false => ("200 OK", r#"{"ethereum": {"usd": 1950.25}}"#.to_owned()),
    });
    let domains = format!(
        "[{{name: a, coinbase: BTC, currency: eur, baseUrl: '{0}'}}, {{name: b, coingecko: ethereum, baseUrl: '{0}/'}}]",
        server.url
    );
    let events = Rig::new(&[("domains", &domains)]).after(0);
    assert_eq!(
        events.fields(UPDATED, &["data/price", "data/currency"]),
        ["67663.5 EUR", "1950.25 USD"]
    );
    let mut paths = server.paths();
    paths.sort();
    assert_eq!(
        paths,
        ["/api/v3/simple/price?ids=ethereum&vs_currencies=usd", "/v2/prices/BTC-EUR/spot"]
    );
}

#[test]
fn what_can_never_work_is_refused_at_the_start() {
    for (file, text, cause) in [
        (
            "domains",
            "[{name: a, url: 'http://localhost/${LIFEWORLD_UNSET}'}]",
            "domains.yaml:1: the environment variable LIFEWORLD_UNSET",
        ),
        ("domains", "[{name: a, url: hunter2}]", "must start with http"),
        (
            "domains",
            "[{name: a, derived: {x: domains.b.data}}, {name: b, derived: {x: domains.a.data}}]",
            "circle, among a, b",
        ),
        ("domains", "[{name: a, coinbase: ../hunter2}]", "`coinbase` must be a code"),
        ("live", "maxInProgress: 0", "a whole number from 1 to 1000"),
        ("live", "prices: {currency: EUR}", "`services` must list"),
        ("live", "webhook: {topics: [a]}", "`url` is missing"),
    ] {
        let error = Rig::stopped(&[(file, text)]).start("owner").unwrap_err().to_string();
        assert!(error.contains(cause) && !error.contains("hunter2"), "{error}");
    }
}

#[test]
fn coingecko_takes_its_documented_root_and_says_when_the_key_is_wrong() {
    let server = Server::new(|_, _| ("400 Bad", r#"{"error_code": 10010}"#.to_owned()));
    let base = format!("{}/api/v3/?x_cg_pro_api_key=k3y", server.url);
    let domains = format!("domains: [{{name: coin, coingecko: bitcoin, baseUrl: '{base}'}}]");
    let events = Rig::new(&[("domains", &domains)]).after(0);
    let told = events.fields(UPDATED, &["metadata/error"]).concat();
    assert!(told.contains("a Pro key needs the baseUrl"), "{told}");
    let asked = "/api/v3/simple/price?ids=bitcoin&vs_currencies=usd&x_cg_pro_api_key=k3y";
    assert_eq!(server.paths(), [asked]);
}

#[test]
fn a_login_is_decoded_follows_a_redirect_and_is_blotted_out_of_the_reply() {
    let server = Server::new(|_, number| match number {
        0 => ("302 Found\r\nlocation: /new", String::new()),
        _ => ("200 OK", r#"{"seen": "p@ss word, Basic bWU6cEBzcyB3b3Jk"}"#.to_owned()),
    });
    let url = server.url.replace("//", "//me:p%40ss%20word@");
    let mut rig = Rig::new(&[("domains", &format!("domains: [{{name: ci, url: '{url}/old'}}]"))]);
    assert_eq!(rig.after(0).fields(UPDATED, &["data/seen"]), ["[secret], Basic [secret]"]);
    let last = server.requests().pop().unwrap();
    assert!(last.starts_with("GET /new ") && last.contains("Basic bWU6cEBzcyB3b3Jk"), "{last}");
}
