//! The secrets here are made up, and put together as the tests run so that no scanner takes them for real ones.

use belay_guard::{Redactor, env_file};

fn redact(text: &str) -> String {
    Redactor::default().redact(text).into()
}

fn filler(length: usize) -> String {
    "A1B2C3D4E5F6G7H8".chars().cycle().take(length).collect()
}

#[test]
fn tokens_are_known_by_their_prefix_wherever_they_stand() {
    let prefixes = [
        ("sk-ant-api03-", 90),
        ("sk-proj-", 48),
        ("sk-", 48),
        ("sk_live_", 24),
        ("ghp_", 36),
        ("github_pat_", 82),
        ("glpat-", 20),
        ("AKIA", 16),
        ("AIza", 35),
        ("xoxb-", 40),
        ("npm_", 36),
        ("hf_", 34),
        ("pypi-AgE", 60),
        ("eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.", 43),
    ];
    for (prefix, length) in prefixes {
        let token = format!("{prefix}{}", filler(length));
        for place in ["@", "use @, then", "`@`", "密钥是@。", r#"{"a":"one\n@"}"#, "@ @"] {
            assert_eq!(redact(&place.replace('@', &token)), place.replace('@', "[redacted]"));
        }
    }
}

#[test]
fn a_value_is_known_by_its_name_or_its_place() {
    for place in [
        "DB_PASSWORD=@",
        "export AWS_SECRET_ACCESS_KEY=@ && make",
        "password: @\nuser: ann",
        "api_key = @;",
        r#"{"clientSecret": "@", "id": 1}"#,
        r#"{\"apiKey\":\"@\"}"#,
        "config['token'] = '@'",
        "login --password @ --verbose",
        "postgres://ann:@%db.example/shop",
        "redis://:@%localhost",
        "curl -H 'Authorization: Bearer @' example.com",
        "curl -s -u ann:@ example.com",
    ] {
        let with = |value| place.replace('@', value).replace('%', "@");
        assert_eq!(redact(&with("h0rse-Staple9")), with("[redacted]"));
    }
    assert_eq!(redact("PASSWORD=sword.fish"), "PASSWORD=[redacted]");
    assert_eq!(redact("password: swordfish\nuser: ann"), "password: [redacted]\nuser: ann");
    assert_eq!(redact(r#"secret = "two \"wörds\"" # x"#), r#"secret = "[redacted]" # x"#);
    assert_eq!(redact("TOKEN=\"cut-short"), "TOKEN=\"[redacted]");
    assert_eq!(redact("https://ann:p@ss@example.com/a"), "https://ann:[redacted]@example.com/a");
}

#[test]
fn a_private_key_goes_whole_even_if_it_is_cut_short() {
    let [begin, end] = ["BEGIN", "END"].map(|edge| format!("-----{edge} RSA PRIVATE KEY-----"));
    for newline in ["\n", "\r\n", "\\n"] {
        let body = format!("{newline}{}", filler(64)).repeat(3);
        assert_eq!(
            redact(&format!("a {begin}{body}{newline}Zg=={newline}{end} b")),
            format!("a {begin}[redacted]{end} b")
        );
        assert_eq!(redact(&format!("{begin}{body}\nand so")), format!("{begin}[redacted]\nand so"));
    }
}

#[test]
fn code_and_prose_about_secrets_stay() {
    for text in [
        "max_tokens=4096 token_url=https://example.com:8080/a@b",
        "let token = next_token(&mut lexer);",
        "password = os.environ[\"DB_PASSWORD\"]",
        "fn login(password: &str, token: Option<String>, secret: String)",
        "if token == other || Token::Comma == self.token",
        "connect(token=self.token, x)",
        "API_KEY=$OPENAI_API_KEY TOKEN=${TOKEN} password: <yours> secret: true",
        "The password: it must be long. Pass the --token flag.",
        "task-0123456789abcdefghijklmnop sk-learn-compatible-estimators",
        "commit 3647491c0ffee5e1f0d1e2a3b4c5d6e7f8091a2b, git@example.com:a/b.git",
        "token = other\nSCM_CREDENTIALS = 0x2\nlist(next_token=next_token, pageToken=\"abc\")",
        "PASSWORD=\nUSER=ann",
        r#"{"jsonwebtoken": "^9.0.2", "registry-auth-token": "5.0.2"}"#,
        "class Login:\n    password: str\n",
        "",
    ] {
        assert_eq!(redact(text), text);
    }
}

#[test]
fn any_mixture_of_pieces_is_redacted_without_a_panic() {
    let pieces = ["token", "=", ": ", "\"", "'", "\\", "é", "密", "\n", "a://b:", "@", "x9", " "];
    for mut number in 0..pieces.len().pow(4) {
        let mut text = String::from("token=");
        for _ in 0..4 {
            text += pieces[number % pieces.len()];
            number /= pieces.len();
        }
        assert!(redact(&text).starts_with("token="), "{text}");
    }
}

/// As `fold` does it.
fn wrapped(text: &str, width: usize, joint: &str) -> String {
    let rows: Vec<_> = text.as_bytes().chunks(width).map(String::from_utf8_lossy).collect();
    rows.join(joint)
}

/// Letters and digits from a seeded generator.
fn random(length: usize, seed: u64) -> String {
    let alphabet: Vec<char> = ('a'..='z').chain('A'..='Z').chain('0'..='9').collect();
    let next = |state: &u64| {
        Some(state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407))
    };
    let states = std::iter::successors(Some(seed), next).skip(1);
    states.take(length).map(|state| alphabet[(state >> 33) as usize % alphabet.len()]).collect()
}

fn redactor_knowing(value: &str) -> Redactor {
    Redactor::default().with_variables([
        ("DEPLOY_KEY", value),
        ("EDITOR", "an-editor"),
        ("KEY_FILE", "/dev/null"),
    ])
}

/// Each is a line, and the secret in it.
fn samples(seed: u64) -> [(String, String); 5] {
    let line = |before: &str, length| {
        let secret = random(length, seed + length as u64);
        (format!("the value was {before}{secret} as before"), secret)
    };
    [
        line("ghp_", 36),
        line("sk-ant-api03-", 95),
        line("eyJhbGciOiJIUzI1NiJ9.eyJ", 120),
        line("x ", 28),
        line("DB_PASSWORD=", 60),
    ]
}

fn shows_part_of(text: &str, secret: &str) -> bool {
    (0..secret.len() - 11).any(|at| text.contains(&secret[at..at + 12]))
}

#[test]
fn a_secret_goes_when_it_is_wrapped_or_coloured() {
    let samples = samples(1);
    let redactor = redactor_knowing(&samples[3].1);
    for (line, secret) in &samples {
        for width in 30..90 {
            for joint in ["\n", "\r\n", "\x1b[0m\r\n  \x1b[1;31m", "\x1b[01;31m\x1b[K"] {
                let redacted = redactor.redact(&wrapped(line, width, joint));
                assert!(!shows_part_of(&redacted, secret), "{width}: {redacted:?}");
                assert!(
                    redacted.starts_with("the value was ") && redacted.contains('['),
                    "{redacted:?}"
                );
            }
        }
    }
    let token = format!("ghp_{}", filler(36));
    let coloured = format!("key\x1b[31m{}\x1b[0m{} ok", &token[..9], &token[9..]);
    assert_eq!(redact(&coloured), "key\x1b[31m[redacted]\x1b[0m ok");
    assert_eq!(redact(&format!("\x1b[5C{token}")), "\x1b[5C[redacted]");
    assert_eq!(redact("db://ann:hun\nter2@host/a"), "db://ann:[redacted]@host/a");
}

#[test]
fn the_row_after_a_secret_stays() {
    let secrets = [
        format!("ghp_{}", random(36, 1)),
        format!("sk-ant-{}", random(60, 2)),
        format!("TOKEN={}", random(40, 3)),
    ];
    for secret in secrets {
        for next in [
            "done in 3 s",
            "S3_BUCKET2=x",
            "3647491c0ffee5e1f0d1e2a3b4c5d6e7f8091a2b",
            "123e4567-e89b-12d3-a456-426614174000",
            "src/main.rs",
        ] {
            assert!(
                redact(&format!("{secret}\n{next}\n")).ends_with(&format!("[redacted]\n{next}\n")),
                "{secret} {next}"
            );
        }
    }
    assert_eq!(
        &*redactor_knowing("short").redact("short an-editor /dev/null"),
        "short an-editor /dev/null"
    );
}

#[test]
fn pieces_give_the_same_bytes_as_the_whole() {
    let samples = samples(2);
    let redactor = redactor_knowing(&samples[3].1);
    let [begin, end] = ["BEGIN", "END"].map(|edge| format!("-----{edge} PRIVATE KEY-----"));
    let mut text = format!(
        "{begin}\n{}\n{end}\ndb://ann:hun\nter2@host\n",
        wrapped(&random(200, 5), 64, "\n")
    );
    for ((line, _), width) in samples.iter().cycle().zip(15..45) {
        text += &format!("{}\nplain\n", wrapped(line, width, "\r\n"));
    }
    let around = |text: String| [b"\xff\0\n", text.as_bytes(), b"\xfe"].concat();
    let (expected, text) = (around(redactor.redact(&text).into()), around(text));
    for size in [1, 7, 64, 100_000] {
        let mut stream = redactor.stream();
        let mut redacted: Vec<_> = text.chunks(size).flat_map(|piece| stream.push(piece)).collect();
        redacted.extend(stream.finish());
        assert_eq!(
            redacted.escape_ascii().to_string(),
            expected.escape_ascii().to_string(),
            "{size}"
        );
    }
    assert_eq!(redactor.stream().push(b"an ordinary line.\nthe next"), b"an ordinary line.\n");
}

#[test]
fn a_line_with_no_end_is_passed_on_in_parts_with_its_secrets_whole() {
    let (piece, mut stream) =
        (format!("{} token={} ", "x".repeat(9_000), filler(900)), Redactor::default().stream());
    let mut redacted: Vec<_> = (0..250).flat_map(|_| stream.push(piece.as_bytes())).collect();
    assert!(redacted.len() > 1 << 20);
    redacted.extend(stream.finish());
    assert!(redacted == format!("{} token=[redacted] ", "x".repeat(9_000)).repeat(250).as_bytes());
}

fn redactor_with(env: &str) -> Redactor {
    Redactor::default().with_assignments(&env_file::parse(env.as_bytes()))
}

#[test]
fn the_secrets_of_an_env_file_go_wherever_they_stand() {
    let secrets = [
        ("AZURE_OPENAI_KEY=@", "3647491c0ffee5e1f0d1e2a3b4c5d6e7".into()),
        ("APP_KEY=base64:@=", random(43, 1)),
        ("export DB_PASS='@' # the shop's", "hunter2".into()),
        ("MAIL_PASSWORD = \"@\"", "correct horse battery".into()),
        ("DATABASE_URL=postgres://app:@%localhost/shop", "Tr0ub4dor".into()),
        ("ALERTS_URL=https://alerts.example/hook/@", random(24, 2)),
        ("TWILIO_SID=@ # live", format!("AC{}", random(32, 3))),
        ("TENANT=@", "123e4567-e89b-12d3-a456-426614174000".into()),
        ("# OLD_SECRET=@", "sunflower".into()),
        ("BACKUP_WORDS=@", "marmalade-teapot-lantern".into()),
        ("CARD=@", "4000123412341234".into()),
        ("PEPPER: @", "pä$$wörd".into()),
        ("BROKEN_TOKEN=\"@", "left-open-7".into()),
        ("CERT=\"first\n@\nlast\"", random(64, 4)),
    ];
    let line = |(line, secret): &(&str, String)| line.replace('@', secret).replace('%', "@");
    let env = secrets.each_ref().map(line).join("\n");
    for redactor in
        [redactor_with(&env), redactor_with(&format!("\u{feff}{}", env.replace('\n', "\r\n")))]
    {
        for (_, secret) in &secrets {
            assert_eq!(
                &*redactor.redact(&format!("it was {secret}, then")),
                "it was [redacted], then"
            );
            assert!(!redactor.redact(&env).contains(secret), "{secret}");
        }
        assert_eq!(&*redactor.redact(&format!("{}…", &secrets[0].1[..15])), "[redacted]…");
    }
}

#[test]
fn a_password_inside_a_longer_value_goes_when_it_stands_alone() {
    for (line, secret) in [
        ("DATABASE_URL=postgres://app:p%40ssW0rd9@db/shop", "p@ssW0rd9"),
        ("DB_CONNECTION=Server=db;User Id=sa;Password=Wint3r!Sun;", "Wint3r!Sun"),
        ("JDBC_URL=jdbc:mysql://db/shop?user=a&password=jdbcPw123", "jdbcPw123"),
        ("PG=\"host=db password='tea4two!' user=a\"", "tea4two!"),
        ("MYSQL=root:g0pherPw1@tcp(localhost:3306)/shop", "g0pherPw1"),
        ("BASIC_AUTH=bob:opensesame", "opensesame"),
        ("API_KEYS=k1Aa9Zz8Yy,k2Bb7Xx6Ww", "k2Bb7Xx6Ww"),
        ("CERT=\"first\nKd83nZp1Qw==\"", "Kd83nZp1Qw=="),
    ] {
        assert_eq!(
            &*redactor_with(line).redact(&format!("got {secret} here")),
            "got [redacted] here"
        );
    }
    let redactor =
        redactor_with("DATABASE_URL=postgres://app:postgres@db\nBIND=localhost:8080,[::1]:8080");
    assert_eq!(&*redactor.redact("postgres at localhost:8080"), "postgres at localhost:8080");
}

#[test]
fn the_names_of_models_queues_and_key_files_stay() {
    let env = "AZURE_OPENAI_DEPLOYMENT=gpt-4o-mini-2024-07-18\nEMBEDDING_MODEL_ID=text-embedding-3-small\n\
        JOBS_QUEUE=order-confirmations\nPYTHONPATH=src\nIMAGE_TAG=1.24.3-alpine3.19\nTOKEN_EXPIRATION=604800000\n\
        GOOGLE_APPLICATION_CREDENTIALS=./config/service-account.json\nTLS_KEY=certs/server.key\n";
    let redactor = redactor_with(env);
    for (_, value) in env_file::parse(env.as_bytes()) {
        assert_eq!(&*redactor.redact(&value), value);
    }
}

#[test]
fn a_token_as_documentation_spells_it_is_not_taken_for_a_real_one() {
    let flagged = |text: &str| belay_guard::Guard::default().likely_secrets(text.as_bytes()).len();
    for example in
        ["xoxb-your-bot-token", "AKIAIOSFODNN7EXAMPLE", &format!("sk-{}", "x".repeat(48))]
    {
        assert_eq!(flagged(&format!("KEY={example}\n")), 0, "{example}");
    }
    assert_eq!(flagged(&format!("KEY=sk-{}\n", random(48, 1))), 1);
}

#[test]
fn the_settings_of_an_env_file_stay() {
    let env = "DEBUG=true\nPORT=3000\nDB_HOST=localhost\nNODE_ENV=development\nAWS_REGION=us-east-1\n\
        APP_URL=http://localhost:3000\nAPP_NAME=parcel-rates\nTZ=Europe/Paris\nMODEL=gpt-4o-mini\nWORKERS=4\n\
        MAIL_HOST=smtp.mailgun.org\nBIND=127.0.0.1\nTOKEN_TTL=3600\nTARGET=production\nEMPTY=\nAPI_KEY=${OTHER}\n";
    let plain = "DB_PASSWORD=postgres\nADMIN_PASS=parcel-rates\nPIN=4821\nTEAM=platform\n";
    let redactor = redactor_with(&format!("{env}{plain}"));
    assert_eq!(&*redactor.redact(env), env);
    let prose = "The platform team runs postgres for parcel-rates on 4821, and PIN=48210 is wrong.";
    assert_eq!(&*redactor.redact(prose), prose);
    assert!(redactor.redact(plain).lines().all(|line| line.ends_with("=[redacted]")));
}

#[test]
fn env_files_are_known_by_name_and_any_bytes_can_be_read_as_one() {
    for name in [".env", "api/.env.local", "docker.env", ".envrc", ".env-prod", ".dev.vars"] {
        assert!(env_file::is_env_file(name.as_bytes()), "{name}");
    }
    for name in [".env.example", "sample.env", "env.py", ".environment", ".env/lib.py"] {
        assert!(!env_file::is_env_file(name.as_bytes()), "{name}");
    }
    let wide: Vec<_> = "\u{feff}A=b".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(env_file::parse(&wide), [("A".into(), "b".into())]);

    let pieces = ["KEY", "=", ": ", "\"", "'", "\\", "密", "\n", "#", "a://b:c@", " "];
    for mut number in 0..pieces.len().pow(4) {
        let mut text = String::from("KEY=");
        for _ in 0..4 {
            text += pieces[number % pieces.len()];
            number /= pieces.len();
        }
        let found = env_file::parse(format!("{text}\nLAST=one\n").as_bytes());
        assert_eq!(found.last(), Some(&("LAST".into(), "one".into())), "{text:?}");
    }
}

#[test]
fn a_key_under_a_vague_name_goes_only_if_it_looks_like_one() {
    assert_eq!(redact(&format!("APP_KEY=base64:{}=", random(43, 1))), "APP_KEY=[redacted]");
    assert_eq!(
        redact("CACHE_KEY = \"user_profile_settings\""),
        "CACHE_KEY = \"user_profile_settings\""
    );
}

#[test]
fn a_line_from_the_middle_of_a_private_key_goes_once_its_file_is_known() {
    let body = wrapped(&random(192, 6), 64, "\n");
    let file = format!("-----BEGIN {0} KEY-----\n{body}\n-----END {0} KEY-----\n", "PRIVATE");
    let redactor = Redactor::default().with_keys_in(file.as_bytes());
    assert_eq!(&*redactor.redact(&format!("- {}", &body[65..129])), "- [redacted]");
}
