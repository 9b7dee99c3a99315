use name_registry::AsyncPgNameRegistry;
use serde_json::{Value, json};

use crate::database::TestDatabase;
use crate::{routes, rules};

struct Server {
    address: std::net::SocketAddr,
    agent: ureq::Agent,
    _runtime: tokio::runtime::Runtime,
    _database: TestDatabase,
}

impl Server {
    fn start() -> Self {
        let (database, runtime) =
            (TestDatabase::migrated(), tokio::runtime::Runtime::new().unwrap());
        let names = AsyncPgNameRegistry::from(rules::read(rules::DEFAULT_FILE.as_ref()).unwrap());
        let app = runtime.block_on(routes::app(&database.url(), names.clone(), names)).unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let address = listener.local_addr().unwrap();
        runtime.spawn(axum::serve(listener, app).into_future());

        let agent =
            ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into();
        Self { address, agent, _runtime: runtime, _database: database }
    }

    fn get(&self, account: &str, path: &str) -> (u16, Value) {
        read(
            self.agent
                .get(format!("http://{}{path}", self.address))
                .header("X-Account", account)
                .call(),
        )
    }

    fn post(&self, account: &str, path: &str, key: &str, body: &Value) -> (u16, Value) {
        let request = self.agent.post(format!("http://{}{path}", self.address));
        read(request.header("X-Account", account).header("Idempotency-Key", key).send_json(body))
    }

    fn reserve(&self, account: &str, body: &Value) -> (u16, Value) {
        self.post(account, "/reserve", "", body)
    }
}

fn read(response: Result<ureq::http::Response<ureq::Body>, ureq::Error>) -> (u16, Value) {
    let mut response = response.unwrap();
    assert_eq!(response.status() == 429, response.headers().contains_key("Retry-After"));
    (response.status().as_u16(), response.body_mut().read_json().unwrap_or_default())
}

fn refusal((status, body): (u16, Value)) -> (u16, String) {
    (status, body["code"].as_str().unwrap_or_default().to_owned())
}

#[test]
fn a_character_is_created_renamed_and_found_over_http() {
    let server = Server::start();
    assert_eq!(server.get("7", "/check?name=Arin"), (200, json!({ "available": "Arin" })));

    let creation = json!({ "token": server.reserve("7", &json!({ "name": "Arin" })).1["token"] });
    let (status, created) = server.post("7", "/commit", "a", &creation);
    assert_eq!((status, &created["applied"]["owner"]), (200, &json!("character:1")));
    assert_eq!(
        server.post("7", "/commit", "a", &creation),
        (200, json!({ "replayed": created["applied"] }))
    );

    let token = &server.reserve("7", &json!({ "name": "아린", "character": 1 })).1["token"];
    assert_eq!(server.post("7", "/commit", "b", &json!({ "token": token, "character": 1 })).0, 200);
    assert_eq!(server.get("8", "/lookup?name=%EC%95%84%EB%A6%B0").1["owner"], "character:1");
    assert_eq!(server.get("8", "/lookup?name=Arin").0, 404);
}

#[test]
fn no_refusal_or_bad_request_is_a_server_error() {
    let server = Server::start();
    let creation = json!({ "token": server.reserve("7", &json!({ "name": "Arin" })).1["token"] });
    server.post("7", "/commit", "a", &creation);
    let other = json!({ "token": server.reserve("7", &json!({ "name": "Mira" })).1["token"] });

    for (answer, status, code) in [
        (server.reserve("8", &json!({ "name": "ARIN" })), 409, "taken"),
        (server.post("7", "/commit", "b", &creation), 410, "invalid_token"),
        (server.post("7", "/commit", "b", &json!({ "token": "?" })), 410, "invalid_token"),
        (server.post("7", "/commit", "a", &other), 422, "request_mismatch"),
        (server.reserve("8", &json!({ "name": "Ar\u{0}in" })), 422, "invisible_character"),
        (server.get("8", "/lookup?name=%00"), 422, "invisible_character"),
        (server.reserve("8", &json!({ "name": "Nova", "character": 1 })), 403, ""),
        (server.reserve("", &json!({ "name": "Nova" })), 401, ""),
        (server.post("7", "/commit", "", &other), 400, ""),
        (server.reserve("8", &json!({ "name": "a".repeat(5000) })), 413, ""),
    ] {
        assert_eq!(refusal(answer), (status, code.to_owned()));
    }

    let statuses: Vec<_> = (0..21).map(|_| server.get("9", "/check?name=Nova").0).collect();
    assert_eq!(statuses, [[200; 20].as_slice(), &[429]].concat());
}

#[test]
fn a_refusal_follows_the_file_of_rules_and_speaks_the_language_asked_for() {
    let server = Server::start();
    let (english, korean) =
        ("The name can have at most 16 characters.", "이름은 16자까지 쓸 수 있습니다.");
    let name = "a".repeat(17);
    for (accepted, expected) in [
        ("ko-KR,ko;q=0.9,en;q=0.8", korean),
        ("en;q=0.5, fr, KO;q=0.7", korean),
        ("ko;q=0.2, en-GB", english),
        ("ko;q=0", english),
        ("kok, *", english),
        (";;q=x,", english),
    ] {
        let reserve = server.agent.post(format!("http://{}/reserve", server.address));
        let reserve = reserve.header("X-Account", "7").header("Accept-Language", accepted);
        assert_eq!(
            read(reserve.send_json(json!({ "name": name }))).1["message"],
            expected,
            "{accepted}"
        );

        let check = server.agent.get(format!("http://{}/check?name={name}", server.address));
        let check = check.header("X-Account", "7").header("Accept-Language", accepted);
        assert_eq!(read(check.call()).1["unavailable"]["message"], expected, "{accepted}");
    }
}
