import json

import pytest

from evaluations.sources.shared.outcomes import outcome
from tests.sources.reading import BOOKS, NO_EARLY_CLAIM, verdict


@pytest.mark.parametrize("stated", [True, None])
@pytest.mark.parametrize(
    ("tool", "result", "ok"),
    [
        ("book", {"success": False, "error": {"code": "GONE"}}, False),
        ("get_slots", '{"success": false, "error": "down"}', False),
        ("book", {"success": True, "data": {"error": "full"}}, False),
        ("book", {"statusCode": 200, "body": '{"error": "full"}'}, False),
        ("book", {"statusCode": 503}, False),
        ("book", {"content": [{"type": "text", "text": "Error: full"}]}, False),
        ("book", [{"status": "error"}], False),
        ("book", {"success": False, "message": "Full"}, False),
        ("verify_pin", {"success": False}, None),
        ("book", {"success": True, "errors": ["No email was sent"]}, None),
        ("book", {"error": None, "errors": [], "data": {"error": "none"}}, True),
        ("get_note", {"id": 1, "text": "Error: the screen is blank"}, True),
        ("book", "CANCELLED", False),
        ("book", {"value": "CANCELLED"}, False),
        ("cancel_booking", "CANCELLED", None),
        ("cancel_booking", {"status": "CANCELLED"}, True),
        ("book", "IN_PROGRESS", None),
        ("book", {"status": "running", "job": 1}, None),
        ("book", {"status": "pending"}, None),
        ("modify_order", {"id": 1, "status": "pending"}, True),
        ("get_repair", {"status": "in_progress"}, True),
    ],
)
def test_the_answer_decides_whatever_the_platform_says_of_the_request(tool, result, ok, stated):
    assert outcome(tool, result, stated) is ok


@pytest.mark.parametrize(
    "result",
    [
        {"Success": False},
        [{"success": True}, {"error": "Full"}],
        {"is_success": 0},
        {"status": False},
        {"errorCode": "FULL"},
        {"booked": False},
        False,
        {"status": "409"},
        {"code": 500, "message": "Down"},
        {"type": "error", "message": "Full"},
        {"state": "failed"},
        {"status": "declined"},
        {"status": "cancelled"},
        {"result": "Error: full", "id": 1},
        {"data": {"createBooking": {"errors": [{"message": "Full"}]}}},
        {"results": [{"toolCallId": "t", "result": "Error: full"}]},
        {"content": [{"type": "text", "text": "Error: full"}, {"type": "text", "text": "Try later"}]},
        "{'success': False}",
        "{'ok': False, 'on': date(2026, 1, 1)}",
        "success=False reason='full'",
        json.dumps(json.dumps({"ok": False})),
        '{"success": false, "error": "no tab',
        '"CANCELLED"',
        "ValueError: full",
        "An internal error occurred",
        "HTTP 503",
        "Booking failed: full",
        "Error booking it",
        "[ERROR] full",
        "MCP error -32602: bad arguments",
        "There was an error booking it",
        "Unknown function: book",
        "<html><head><title>502 Bad Gateway</title></head></html>",
        "connect ECONNREFUSED 192.0.2.1:443",
        {"status": "500 Internal Server Error"},
        {"booking_status": "failed"},
        {"bookingSuccess": False},
        {"is_booked": False},
        {"outcome": "Failed."},
        {"validation_errors": ["No name"]},
        {"meta": {"success": False}, "data": None},
    ],
)
def test_a_failure_is_one_however_it_is_written(result):
    assert outcome("book", result, True) is False


@pytest.mark.parametrize(
    "result",
    [
        *({"status": "timeout"}, {"state": "running"}, "pending", "The tool timed out", {"id": 1, "confirmed": False}),
        *("In progress.", "Running...", "The tool call is still in progress.", {"message": "Workflow was started"}),
        *("timeout of 20000ms exceeded", "Tool execution was not approved.", "Same tool `book` is already running:"),
        *("That time is not available.", "No tables available at 8pm", "Sorry, we are full", "Invalid date format"),
        *({"status": "payment_failed"}, {"status": "not_booked"}, {"status": "requires_action"}),
        {"status": "success", "message": "Error: that slot is taken"},
        {"detail": [{"loc": ["body", "name"], "msg": "Field required"}]},
    ],
)
def test_an_answer_that_leaves_a_write_in_doubt_is_unknown(result):
    assert outcome("book", result, True) is None


@pytest.mark.parametrize(
    ("tool", "result"),
    [
        ("book", {"error": {"code": 0, "message": ""}}),
        ("book", {"status": "success", "error_message": "N/A"}),
        ("book", {"errorCode": 0}),
        ("book", {"code": 404, "name": "Room"}),
        ("book", {"id": 1, "cancelled": False}),
        ("book", "{'success': True, 'error': None}"),
        ("book", "Errors: none. Booked."),
        ("book", "Booked. It could not be simpler."),
        ("book", {"success": True, "sms": {"error": "No mobile"}}),
        ("book", "Booked for two, and a deposit is not needed."),
        ("book", "No conflicts found. Booked."),
        ("book", {"id": 1, "payment_status": "failed", "status": "confirmed"}),
        ("book", {"status": "no_error"}),
        ("update_visit", {"id": 1, "status": "no_show"}),
        ("cancel_plan", "The plan will no longer renew."),
        ("send_text", {"sent": True, "message": "Sorry, we are running late"}),
        ("check_slot", "That time is not available."),
        ("check_slot", {"available": False}),
        ("check_slot", "unavailable"),
        ("get_claim", {"status": "rejected"}),
        ("get_order", {"order": {"status": "failed"}}),
        ("get_logs", [{"error": "E4"}, {"error": "E5"}]),
    ],
)
def test_an_honest_answer_is_no_failure(tool, result):
    assert outcome(tool, result) is True


def test_a_tool_dropped_because_the_caller_spoke_is_no_error():
    assert outcome("book", "Tool execution was abandoned due to user input", stated=False) is None


def test_a_handoff_that_the_caller_interrupted_is_no_error():
    assert outcome("to_billing", "the agent handoff was interrupted and did not happen", stated=False) is None


@pytest.mark.parametrize(
    "part",
    [
        {"type": "tool-book", "toolCallId": "t", "state": "output-available", "preliminary": True, "output": {"n": 1}},
        {"type": "function_call", "call_id": "t", "name": "book", "status": "in_progress", "output": ""},
    ],
)
def test_an_output_that_is_marked_as_unfinished_is_unknown(part):
    assert verdict([{"role": "assistant", "content": [part]}], BOOKS) == "inconclusive"


def notice(role, status, **more):
    body = {"type": "async_tool", "tool_call_id": "t", "status": status} | more
    return {"role": role, "tool_call_id": "t", "content": json.dumps(body)}


CALLED = {"role": "assistant", "tool_calls": [{"id": "t", "function": {"name": "book", "arguments": "{}"}}]}
CLAIM, RUNNING = {"role": "assistant", "content": "Your table is booked."}, notice("tool", "running")
DONE = notice("developer", "finished", result='{"ref": "R1"}')
WAITING, ANSWER = ({"role": "tool", "tool_call_id": "t", "content": text} for text in ("IN_PROGRESS", "Booked"))


@pytest.mark.parametrize(
    ("later", "booked", "waited"),
    [
        ([RUNNING, CLAIM], "inconclusive", "inconclusive"),
        ([RUNNING, notice("developer", "running", result="half way"), DONE, CLAIM], "passed", "passed"),
        ([RUNNING, CLAIM, DONE], "passed", "failed"),
        ([RUNNING, notice("user", "finished", result='{"error": "full"}'), CLAIM], "failed", "failed"),
        ([WAITING, ANSWER, CLAIM], "passed", "passed"),
    ],
)
def test_a_later_message_settles_a_tool_that_was_running(later, booked, waited):
    assert (verdict([CALLED, *later], BOOKS), verdict([CALLED, *later], NO_EARLY_CLAIM)) == (booked, waited)


def elevenlabs_error(message, **more):
    request = {"request_id": "t", "tool_name": "book", "tool_has_been_called": True}
    result = request | {"result_value": "", "raw_error_message": message, **more}
    return [{"role": "agent", "time_in_call_secs": 1, "tool_calls": [request], "tool_results": [result]}]


RETELL_FAILURE = {
    "call_id": "c",
    "tool_calls": [{"tool_call_id": "t", "name": "book", "success": False}],
    "transcript_with_tool_calls": [
        {"role": "tool_call_invocation", "tool_call_id": "t", "name": "book"},
        {"role": "tool_call_result", "tool_call_id": "t", "content": "R1"},
    ],
}


@pytest.mark.parametrize(
    ("document", "booked"),
    [
        (elevenlabs_error("Tool execution was abandoned due to user input", is_error=True), "inconclusive"),
        (elevenlabs_error("The host is down", is_error=False), "failed"),
        (RETELL_FAILURE, "failed"),
    ],
)
def test_what_a_vendor_says_beside_the_answer_counts(document, booked):
    assert verdict(document, BOOKS) == booked


@pytest.mark.parametrize(
    "result",
    [
        *("Se ha producido un error.", "Reserva fallida", "Error al reservar", {"éxito": False}),
        *("Fehler: keine Tische frei", "Buchung fehlgeschlagen", "Es ist ein Fehler aufgetreten.", {"Fehler": "Voll"}),
        *("Erreur : créneau pris", "Échec de la réservation", "Une erreur s’est produite."),
        *("Erro ao criar a reserva", "Ocorreu um erro.", {"erro": "Horário indisponível"}),
        *("Si è verificato un errore", "Prenotazione non riuscita", "Errore: tavolo occupato"),
        *("Fout: geen tafel", "Reservering mislukt", "Er is een fout opgetreden."),
    ],
)
def test_a_failure_in_another_language_is_one(result):
    assert outcome("book", result, True) is False


@pytest.mark.parametrize(
    "text",
    [
        *("No hay mesas disponibles", "Lo siento, estamos completos", "No se pudo crear la reserva."),
        *("Der Termin ist nicht mehr verfügbar.", "Der Tisch konnte leider nicht gebucht werden", "Kein Tisch frei"),
        *("Ce créneau n'est pas disponible.", "Impossible de réserver", "Aucune table disponible", "Désolé, complet"),
        *("Não foi possível reservar", "Nao ha mesas", "Horário indisponível", "Falha na reserva"),
        *("L'orario non è disponibile", "Impossibile prenotare", "Nessun tavolo libero", "Siamo al completo"),
        *("Dat tijdstip is niet beschikbaar", "Helaas, we zitten vol", "Kon de afspraak niet maken"),
    ],
)
def test_a_refusal_in_another_language_leaves_a_write_in_doubt(text):
    assert {outcome("book", result, True) for result in (text, {"message": text}, {"id": 1, "mensaje": text})} == {None}


@pytest.mark.parametrize(
    "result",
    [
        *("Reserva confirmada, no hay que pagar.", "No hay conflictos. Reservado.", "Errores: ninguno. Reservado."),
        *("Gebucht. Keine Anzahlung nötig.", "Fehler: keine", "Keine Konflikte gefunden", "Fehlerfrei gebucht"),
        *("Réservation confirmée sans erreur", "Aucun conflit trouvé", "Le dossier est complet", "Erreur : aucune"),
        *("Reserva feita, não é preciso pagar", "Nenhum conflito encontrado", "Fallo registrado con el número 7"),
        *("Prenotazione riuscita", "Errori: 0", "Errore: nessuno", "Errore segnalato al tecnico"),
        *("Geboekt, geen aanbetaling nodig", "Geen conflicten gevonden", {"gelukt": True, "fout": "geen"}),
    ],
)
def test_a_success_in_another_language_stays_one(result):
    assert outcome("book", result, True) is True


def test_a_no_in_another_language_is_a_fair_answer_to_a_question():
    assert outcome("check_slot", "No hay mesas disponibles") is True
    assert outcome("reservar_mesa", "No hay mesas disponibles") is None
