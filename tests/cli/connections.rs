//! TLS, and keeping passwords to itself.

use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt as _, PermissionsExt as _, chown};

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};

use crate::cluster::Cluster;
use crate::operator::*;

fn authority(name: &str) -> CertifiedIssuer<'static, KeyPair> {
    let mut params = CertificateParams::default();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.distinguished_name.push(DnType::CommonName, name);
    CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap()
}

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

#[test]
fn it_connects_to_a_server_that_requires_tls_and_checks_its_certificate() {
    let (mut cluster, port) = (Cluster::start(&["fsync=off"]), free_port());
    crate::database::connect(&cluster.url())
        .batch_execute("ALTER ROLE postgres PASSWORD 's3cr@t'")
        .unwrap();

    let (trusted, key) = (authority("Trusted"), KeyPair::generate().unwrap());
    let certificate = CertificateParams::new(["localhost".to_owned()])
        .unwrap()
        .signed_by(&key, &trusted)
        .unwrap();
    let data = cluster.folder().join("data");
    for (file, content) in [
        ("server.crt", certificate.pem()),
        ("server.key", key.serialize_pem()),
        ("trusted.pem", trusted.pem()),
        ("other.pem", authority("Other").pem()),
        ("pg_hba.conf", "hostssl all all 127.0.0.1/32 scram-sha-256".to_owned()),
    ] {
        let file = data.join(file);
        std::fs::write(&file, content).unwrap();
        std::fs::set_permissions(&file, std::fs::Permissions::from_mode(0o600)).unwrap();
        chown(&file, Some(data.metadata().unwrap().uid()), None).unwrap();
    }
    cluster.restart_with(&["ssl=on", "listen_addresses=127.0.0.1", &format!("port={port}")]);

    let migrate = |user: &str, host: &str, tls: &str| {
        let mut command = program("migrate");
        command.current_dir(&data).env(
            "DATABASE_URL",
            format!("postgres://{user}@{host}:{port}/postgres?hostaddr=127.0.0.1&{tls}"),
        );
        command
    };
    let (user, verified) = ("postgres:s3cr%40t", "sslmode=verify-full&sslrootcert=trusted.pem");
    Ran::of(&mut migrate(user, "localhost", verified), 0).says("now installed");
    Ran::of(migrate("postgres", "localhost", "sslmode=require").env("PGPASSWORD", "s3cr@t"), 0)
        .says("already");
    Ran::of(&mut migrate(user, "localhost", "application_name=default"), 0);

    for (user, host, tls, cause) in [
        (user, "localhost", "sslmode=disable", "no encryption"),
        (
            user,
            "localhost",
            "sslmode=verify-full&sslrootcert=other.pem",
            "certificate verify failed",
        ),
        (user, "127.0.0.1", verified, "does not match host name"),
        ("postgres:s3cr3t", "localhost", verified, "password authentication failed"),
    ] {
        Ran::of(&mut migrate(user, host, tls), 3).says(cause).never_says("s3cr");
    }
}

#[test]
fn no_password_is_printed_however_the_url_is_mistyped_or_misplaced() {
    let operator = Operator::new();
    operator.create("w1", &["Arin"]);
    // Each leads to a socket that does not exist, even where libpq takes a part of the password for the host.
    let urls = [
        "postgres://ops:hunter2@/game?host=/nowhere",
        "postgres://ops:hun%ter2@/game?host=/nowhere",
        "postgres://ops:hun%00ter2@/game?host=/nowhere",
        "postgres://ops:hun ter2@/game?host=/nowhere",
        "postgres://ops:hun@ter2@/game?host=/nowhere",
        "postgres://ops:hun/ter2@/game?host=/nowhere",
        "postgres://ops:hunter2@[::1/game",
        "postgres://ops;hunter2@/game?host=/nowhere",
        "postgress://ops:hunter2@/game",
        "postgres:/ops:hunter2@/game",
        "postgres:///game?password=hun&ter2&host=/nowhere",
        "postgres:///game?password=hun%ter2&host=/nowhere",
        "password=hun ter2 host=/nowhere",
        "host=/nowhere password = hun ter2",
    ];
    for url in urls {
        for (line, exit) in [
            ("health --database-url 'URL'", 3),
            ("health --json '--database-url=URL'", 3),
            ("drift w1:character --query 'SELECT 1' --source-url 'URL'", 3),
            ("move begin w1:character --to seoul --target-url 'URL'", 3),
            ("move begin w1:character --to 'URL'", 2),
            ("reconcile --world 'seoul=URL'", 1),
            ("reconcile --world 'URL' --nonsense", 2),
            ("namespaces 'URL'", 2),
            ("audit 'URL' --json", 2),
            ("'URL'", 2),
            ("check --rules 'URL'", 2),
        ] {
            let mut command = operator.command(&line.replace("URL", url));
            Ran::of(command.env("PGHOST", "/nowhere"), exit).never_says("hun").never_says("ter2");
        }
        let mut help = program("plan --help");
        Ran::of(help.env("DATABASE_URL", url).env("SOURCE_DATABASE_URL", url), 0).never_says("hun");
    }
    operator.run(&format!("health --database-url '{}'", urls[0]), 3).says("/nowhere");
}
