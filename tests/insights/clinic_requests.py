"""What callers ask of a clinic, by language and by subject. A model wrote and labelled these."""

REQUESTS = {
    "en": {
        "refill": [
            "I need a refill of my prescription.",
            "Can you refill my blood pressure medication?",
            "I've run out of my pills and need a refill.",
            "Could the doctor renew my prescription?",
            "I'd like to get my prescription refilled.",
            "Please send a refill to my pharmacy.",
        ],
        "book": [
            "I'd like to book an appointment.",
            "Can I make an appointment with a doctor?",
            "I want to schedule a check-up.",
            "Do you have any appointments available this week?",
            "I need to book a visit with the doctor.",
            "Could you book me an appointment for Tuesday?",
        ],
        "cancel": [
            "I need to cancel my appointment.",
            "Please cancel my visit on Friday.",
            "I can't come tomorrow, so cancel my appointment.",
            "I want to cancel my booking.",
            "Can you cancel my check-up?",
            "I have to cancel the appointment with my doctor.",
        ],
        "bill": [
            "I have a question about my bill.",
            "I was charged twice on my last bill.",
            "I'd like to pay my bill.",
            "Why is my bill so high?",
            "The amount on my invoice is wrong.",
            "How much do I owe on my bill?",
        ],
        "results": [
            "Are my test results back?",
            "I'm calling about my blood test results.",
            "Have my lab results come in?",
            "I'd like the results of my scan.",
            "When will I get my test results?",
            "Can you tell me the results of my blood work?",
        ],
        "hours": [
            "What are your opening hours?",
            "Are you open on Saturday?",
            "What time do you close today?",
            "When does the clinic open?",
            "How late are you open?",
            "Is the clinic open at the weekend?",
        ],
    },
    "es": {
        "refill": [
            "Necesito renovar mi receta.",
            "Se me acabaron las pastillas y necesito otra receta.",
            "¿Puede el médico renovarme la receta?",
            "Quisiera una receta nueva de mi medicamento.",
        ],
        "book": [
            "Quiero pedir una cita.",
            "¿Puedo reservar una cita con el médico?",
            "Me gustaría programar una consulta.",
            "¿Tienen citas disponibles esta semana?",
        ],
        "bill": [
            "Tengo una pregunta sobre mi factura.",
            "Me cobraron dos veces la factura.",
            "Quiero pagar mi factura.",
            "¿Cuánto dinero debo pagar?",
        ],
        "results": [
            "¿Ya están los resultados de mis análisis?",
            "Llamo por los resultados del análisis de sangre.",
            "¿Han llegado mis resultados del laboratorio?",
            "Quisiera saber el resultado de mi prueba.",
        ],
        "hours": [
            "¿Cuál es su horario de apertura?",
            "¿Están abiertos los sábados?",
            "¿A qué hora cierran hoy?",
            "¿A qué hora abren por la mañana?",
        ],
    },
    "de": {
        "refill": [
            "Ich brauche ein neues Rezept für meine Tabletten.",
            "Meine Medikamente sind alle, ich brauche Nachschub.",
            "Kann der Arzt mein Rezept verlängern?",
        ],
        "book": [
            "Ich möchte einen Termin vereinbaren.",
            "Kann ich einen Termin beim Arzt buchen?",
            "Haben Sie diese Woche einen Termin frei?",
        ],
        "bill": [
            "Ich habe eine Frage zu meiner Rechnung.",
            "Ich möchte meine Rechnung bezahlen.",
            "Der Betrag auf der Rechnung ist falsch.",
        ],
        "results": [
            "Sind meine Testergebnisse schon da?",
            "Ich rufe wegen der Ergebnisse meines Bluttests an.",
            "Wann bekomme ich meine Laborergebnisse?",
        ],
        "hours": [
            "Wie sind Ihre Öffnungszeiten?",
            "Haben Sie am Samstag geöffnet?",
            "Um wie viel Uhr schließen Sie heute?",
        ],
    },
}
