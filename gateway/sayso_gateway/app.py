"""The FastAPI application."""

from importlib.metadata import version

from fastapi import APIRouter, FastAPI, Security
from fastapi.security import HTTPBearer

from sayso_gateway import health
from sayso_gateway.access.gate import Gate
from sayso_gateway.annotations import routes as annotations
from sayso_gateway.archives import routes as archives
from sayso_gateway.audits import routes as audits
from sayso_gateway.clusters import routes as clusters
from sayso_gateway.discovery import routes as discovery
from sayso_gateway.downloads import routes as downloads
from sayso_gateway.erasure import routes as erasure
from sayso_gateway.evaluations import routes as evaluations
from sayso_gateway.exports import routes as exports
from sayso_gateway.families import routes as families
from sayso_gateway.feedback import routes as feedback
from sayso_gateway.guides import routes as guides
from sayso_gateway.history import routes as history
from sayso_gateway.imports import routes as imports
from sayso_gateway.jobs import endings
from sayso_gateway.jobs import routes as jobs
from sayso_gateway.labelling import routes as labelling
from sayso_gateway.labels import routes as labels
from sayso_gateway.models import routes as models
from sayso_gateway.overview import routes as overview
from sayso_gateway.predictions import routes as predictions
from sayso_gateway.problems import MEDIA_TYPE, handle_errors
from sayso_gateway.projects import routes as projects
from sayso_gateway.rules import routes as rules
from sayso_gateway.suggestions import routes as suggestions
from sayso_gateway.taxonomy import routes as taxonomy
from sayso_gateway.teams import routes as teams
from sayso_gateway.trees import routes as trees
from sayso_gateway.wire import Problem
from sayso_gateway.workbench.routes import add_workbench

FEATURES = [
    projects,
    imports,
    rules,
    families,
    clusters,
    exports,
    taxonomy,
    labels,
    history,
    feedback,
    suggestions,
    overview,
    models,
    predictions,
    evaluations,
    audits,
    annotations,
    trees,
    guides,
    labelling,
    archives,
    erasure,
    discovery,
    teams,
    jobs,
    downloads,
]


def create_app() -> FastAPI:
    app = FastAPI(
        title="Sayso",
        version=version("sayso"),
        lifespan=endings.listening,
        # FastAPI's own documentation pages load scripts from a CDN.
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.stopping = False
    error = {
        "description": "An error",
        "content": {MEDIA_TYPE: {"schema": Problem.model_json_schema()}},
    }
    # The gate enforces the token; this dependency only declares it in the OpenAPI document.
    v1 = APIRouter(
        prefix="/v1",
        dependencies=[Security(HTTPBearer(auto_error=False))],
        responses={"default": error},
    )
    for feature in FEATURES:
        v1.include_router(feature.router)
    app.include_router(v1)
    app.include_router(health.router)
    add_workbench(app)
    app.add_middleware(Gate)
    handle_errors(app)
    return app
