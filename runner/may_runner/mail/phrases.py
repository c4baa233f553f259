"""The words with which mail clients introduce quoted and forwarded text."""

import re


def _any_of(words: str) -> str:
    return "(?:" + "|".join(word.strip() for word in words.split(",")) + ")"


WROTE = re.compile(
    r"(?<![^\W\d])"
    + _any_of("""
        wrote, writes, schrieb, geschrieben, écrit, escribió, escreveu, scritto, schreef, geschreven,
        skrev, kirjoitti, napisał\\w?, pisze, napsal\\w?, napísal\\w?, napisao, írta, scris, escriure,
        yazdı, έγραψε, написал\\w?, писал\\w?, пишет, пише, написав, написа, menulis, viết, kirjutas, rašė,
        rakstīja, כתב\\w?, كتب
    """)
    + r"(?![^\W\d])|写道|寫道|書きました|のメッセージ|のメール|작성|เขียนว่า|लिखा",
    re.IGNORECASE,
)

FORWARDED = _any_of("""
    (?:begin |start of )?forwarded (?:message|e-?mail|mail)(?: from .*)?, forwarded by .*,
    message forwarded, (?:anfang der )?weitergeleitete[nr]? (?:nachricht|e-mail),
    (?:début du )?message (?:transféré|réexpédié|transmis), (?:inicio del )?mensaje reenviado,
    (?:início da )?mensagem (?:re)?encaminhada, (?:inizio )?messaggio inoltrato,
    (?:begin )?doorgestuurd bericht,
    (?:start på )?(?:vidarebefordrat (?:meddelande|mejl|brev)|videresendt (?:besked|meddelelse|melding)),
    välitetty viesti.*, edelleenlähetetty viesti, (?:początek|treść) przekaz\\w+ wiadomości,
    przekazana wiadomość, wiadomość przekazana.*, (?:začátek )?přepos\\w+ zpráv\\w,
    (?:začiatok )?prepos\\w+ správ\\w, továbbított (?:üzenet|levél).*, (?:începe )?mesaj\\w* redirec\\w+,
    (?:početak )?proslijeđen\\w poruk\\w, [İi]letilen (?:mesaj|[İi]leti).*, [İi]leti başlangıcı,
    (?:начало )?пере(?:сылаем|адресованн|направленн|сланн)\\w+ (?:сообщени\\w|письм\\w),
    (?:початок )?пересла\\w+ (?:повідомлення|листа?), початок листа. що пересилається, προωθημένο μήνυμα,
    転送(?:された)?メッセージ, メッセージを転送, 转发的?邮件信?息?, 下面是被转发的邮件, 轉寄的?郵件,
    전달된 메시지
""")

ORIGINAL = _any_of("""
    original (?:message|e-?mail|mail|appointment), reply message, ursprüngliche nachricht,
    original-?nachricht, (?:message|courriel|e-?mail) (?:d['’]origine|original), mensaje original,
    mensagem original, messaggio originale, (?:oorspronkelijk|origineel) bericht, ursprungligt meddelande,
    originalmeddelande, oprindelig (?:meddelelse|besked), opprinnelig melding, alkuperäinen viesti,
    (?:oryginalna wiadomość|wiadomość oryginalna), původní (?:zpráva|e-mail), eredeti üzenet,
    mesaj original, (?:orijinal|özgün) (?:mesaj|[İi]leti), исходное сообщение, оригінальне повідомлення,
    αρχικό μήνυμα, 元のメッセージ, 原始邮件, 邮件原件, 原始郵件, 원본 메[일시]지?
""")

FROM_LABEL = _any_of("""
    from, von, de, da, van, från, fra, od, lähettäjä, feladó, de la, kimden, gönderen, šalje, expéditeur,
    mittente, nadawca, от, от кого, від, від кого, από, dari, từ, מאת, من, 差出人, 送信元, 送信者, 发件人,
    寄件者, 보낸 ?사람
""")
SUBJECT_LABEL = _any_of("""
    subject, betreff, objet, sujet, asunto, assunto, oggetto, onderwerp, ämne, emne, aihe, temat, předmět,
    predmet, tárgy, subiect\\w*, konu, naslov, тема, θέμα, subjek, chủ đề, נושא, الموضوع, 件名, 主题, 主旨,
    제목
""")
DATE_LABEL = _any_of("""
    date, sent, datum, gesendet, envoyé, fecha, enviad[oa]s?(?: e[lm])?, data, inviato, verzonden, skickat,
    sendt, dato, lähetetty, päivä\\w*, wysłano, odesláno, dátum, elküldve, trimis, dată, tarih,
    gönderil\\w+, poslano, дата, отправлено, надіслано, ημερομηνία, 日付, 日時, 送信日時, 发送时间, 日期,
    时间, 寄件日期, 날짜, 보낸 날짜
""")
