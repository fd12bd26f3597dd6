"""The entry point: `streamlit run app/main.py`."""

import streamlit as st
from routes import ROUTES
from starlette.middleware import Middleware
from startup import lifespan
from viewer import ViewerCookie

app = st.App("shell.py", routes=ROUTES, middleware=[Middleware(ViewerCookie)], lifespan=lifespan)
