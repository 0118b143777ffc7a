def reserve(ctx, intent):
    if ctx.get("seats", intent["seat"]) != None:
        refuse("seat_taken", "That seat is taken.")
    ctx.put("seats", intent["seat"], {})
    ctx.state("tickets")["sold"] = 1
